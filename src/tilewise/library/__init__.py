"""The public functions. Each checks its arguments, calls the code that the jobs call, and puts the
user's labels on the answer. None changes its arguments or writes a file.
"""
