from tilewise.report.figures import drawing
from tilewise.report.page import write_page


def draw(path):
    with drawing(path, 2, 1) as figure:
        figure.suptitle(r"$\not_maths$ 細胞")
    return path.read_bytes()


def test_a_figure_takes_any_text_and_has_the_same_bytes_each_time(tmp_path):
    assert draw(tmp_path / "a.png") == draw(tmp_path / "b.png")


def test_a_page_escapes_text_and_embeds_figures(tmp_path):
    draw(tmp_path / "a.png")
    template = tmp_path / "template.html"
    template.write_text(
        '{% extends "base.html" %}{% from "macros.html" import table, figure %}'
        "{% block title %}{{ name }}{% endblock %}{% block body %}"
        "{{ table([name, 'n', 'x'], [[name, 12345, 0.12345]]) }}{{ figure(png, name) }}"
        "{% call figure(png, name) %}{{ name }}{% endcall %}{% endblock %}"
    )
    write_page(template, tmp_path / "page.html", name='"><script>', png=tmp_path / "a.png")
    page = (tmp_path / "page.html").read_text()
    assert "<script" not in page
    assert page.count("&#34;&gt;&lt;script&gt;") == 7
    assert ">12,345<" in page and ">0.123<" in page
    assert page.count("data:image/png;base64,iVBOR") == 2
