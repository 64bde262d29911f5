"""Bring the Chinese catalogue up to the code's texts, and compile it."""

from pathlib import Path

from babel.messages import Catalog, mofile, pofile
from babel.messages.extract import extract_from_dir

PACKAGE = Path(__file__).parent.parent / "labcore"
PO = PACKAGE / "locale/zh/LC_MESSAGES/labcore.po"


def texts_in_the_code() -> Catalog:
    template = Catalog(project="labcore")
    methods = [("**.py", "python"), ("**/templates/**.html", "jinja2.ext:babel_extract")]
    marks = dict.fromkeys(("tr", "N_", "bad_input", "tr_all"))
    for file, _, text, *_ in extract_from_dir(PACKAGE, methods, keywords=marks):
        template.add(text, locations=[(file, None)])
    return template


def catalogue() -> Catalog:
    with PO.open("rb") as file:
        return pofile.read_po(file)


if __name__ == "__main__":
    chinese = catalogue()
    chinese.update(texts_in_the_code(), no_fuzzy_matching=True, update_creation_date=False)
    with PO.open("wb") as po, PO.with_suffix(".mo").open("wb") as mo:
        pofile.write_po(po, chinese, width=100, ignore_obsolete=True)
        mofile.write_mo(mo, chinese)
    print(f"{sum(not each.string for each in chinese if each.id)} texts to translate in {PO}")
