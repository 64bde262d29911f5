"""The Chinese catalogue, and the choice of language."""

import ast
import io
import re
import string

import pytest
from babel.messages import mofile
from matplotlib.ft2font import FT2Font

from labcore import shipped
from labcore.language import LOCALE, tr, using_language
from labcore.teacher import cli
from scripts.refresh_catalogue import PO, catalogue, texts_in_the_code
from tests.support.notebooks import EDITIONS, EXERCISES, LABS, blank


def placeholders(text):
    fields = {parts[1:] for parts in string.Formatter().parse(text) if parts[1] is not None}
    return fields, sorted(re.findall(r"</?\w+>|%\(\w+\)[rs]|%s", text))


def test_the_catalogue_is_whole_fresh_and_compiled():
    entries = {each.id: each.string for each in catalogue() if each.id and not each.fuzzy}
    assert set(entries) == {each.id for each in texts_in_the_code() if each.id}
    assert [key for key, text in entries.items() if not text] == []
    assert [key for key, text in entries.items() if placeholders(key) != placeholders(text)] == []
    compiled = mofile.read_mo(io.BytesIO(PO.with_suffix(".mo").read_bytes()))
    assert {each.id: each.string for each in compiled if each.id} == entries


def test_the_figures_font_has_every_character_of_their_texts():
    texts = [each.string for each in catalogue() if "explore/" in str(each.locations)]
    for lab in LABS:
        texts += [cell.source for cell in blank(lab, "zh").cells if "explore." in cell.source]
    wanted = set(re.findall("[\u3400-\u9fff]", "".join(texts)))
    font = FT2Font(str(shipped.ROOT / "labcore/explore/font/labcore-sans.otf"))
    assert "阈" in wanted
    assert wanted - set(map(chr, font.get_charmap())) == set()


def test_no_text_hides_from_the_extractor_and_every_hint_is_translated():
    texts = {hint for each in EXERCISES.values() for hint in (*each.mistakes, *each.traps)}
    for path in LOCALE.parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Call(ast.Name("tr" | "say" | "bad_input"), [ast.Constant(text), *_]):
                    texts.add(text)
    with using_language("zh"):
        assert [text for text in texts if tr(text) == text] == []


@pytest.mark.parametrize(
    ("system", "options", "language"),
    [
        ("zh_CN.UTF-8", [], "zh"),
        ("zh_CN", ["--language=en"], "en"),
        ("C", ["--language", "zh"], "zh"),
    ],
)
def test_the_option_or_else_the_system_chooses(system, options, language, tmp_path, monkeypatch):
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", lambda _: None)
    monkeypatch.setenv("LANGUAGE", system)
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", "")
    monkeypatch.setenv("LABCORE_DATA", "")
    cli.main(["open", *options, str(tmp_path)])
    wanted = {path.name for path in EDITIONS[language].values()}
    assert {path.name for path in tmp_path.glob("*.ipynb")} == wanted


def test_the_command_speaks_chinese(capsys):
    with pytest.raises(SystemExit):
        cli.main(["grade", "--language", "zh"])
    assert "缺少必需的参数" in capsys.readouterr().err
