import os

import pytest
from jinja2 import Environment

from grader.reports import pages


@pytest.fixture
def module(tmp_path, monkeypatch):
    """Stands for pages.py, so that the cache is beside it."""
    path = tmp_path / "pages.py"
    path.touch()
    monkeypatch.setattr(pages, "__file__", str(path))
    return path


def load_afresh():
    return pages.environment.__wrapped__().get_template("base.html")


def test_a_template_is_compiled_once(module, monkeypatch):
    module.with_name("__pycache__").mkdir()
    load_afresh()
    monkeypatch.delattr(Environment, "compile")
    assert load_afresh().name == "base.html"


def test_a_template_is_compiled_again_when_the_options_may_have_changed(module):
    folder = module.with_name("__pycache__")
    folder.mkdir()
    load_afresh()
    os.utime(module, (1, 1))
    load_afresh()
    assert len(list(folder.iterdir())) == 2


def test_pages_need_no_place_for_the_cache(module):
    assert load_afresh().name == "base.html"
    assert list(module.parent.iterdir()) == [module]
