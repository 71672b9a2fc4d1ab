from tilewise.cli import main

main()
