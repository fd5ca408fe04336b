import sys

import pytest
from jinja2 import DictLoader, Environment

from grader.reports.template_cache import TemplateCache


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    (tmp_path / "__pycache__").mkdir()
    (tmp_path / "pages.py").write_text("escaped")
    return tmp_path / "pages.py"


def page(settings, source="{{ name }}", autoescape=True):
    loader, cache = DictLoader({"page": source}), TemplateCache(settings)
    environment = Environment(loader=loader, bytecode_cache=cache, autoescape=autoescape)
    return environment.get_template("page").render(name="<b>")


def test_a_template_is_compiled_once(settings, monkeypatch):
    page(settings)
    monkeypatch.delattr(Environment, "compile")
    assert page(settings) == "&lt;b&gt;"


def test_a_change_to_the_template_or_the_settings_takes_effect(settings):
    assert page(settings, autoescape=False) == "<b>"
    settings.write_text("escaped, this time")
    assert page(settings) == "&lt;b&gt;"
    assert page(settings, "{{ name }}!") == "&lt;b&gt;!"


@pytest.mark.parametrize("length", [0, 20, 100])
def test_a_cut_off_file_is_replaced(settings, length):
    page(settings)
    (kept,) = (settings.parent / "__pycache__").iterdir()
    kept.write_bytes(kept.read_bytes()[:length])
    assert page(settings) == "&lt;b&gt;"
    assert kept.stat().st_size > length


def test_pages_need_no_place_for_the_cache(settings):
    (settings.parent / "__pycache__").rmdir()
    assert page(settings) == "&lt;b&gt;"


def test_nothing_is_kept_when_python_keeps_no_bytecode(settings, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    page(settings)
    assert not list((settings.parent / "__pycache__").iterdir())
