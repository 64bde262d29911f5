"""What the usual column names mean, whatever their case, width and punctuation."""

import re
import unicodedata

_LABEL = re.compile(
    r"diagnosis( ?result)?|(class ?)?labels?|class|target|outcome|result|species|category"
    r"|诊断(结果)?|类别|分类|标签|结果"
)
_THING = r"(patient|sample|case|subject|record|student|serial|row|line|obs|observation)"
_ID = re.compile(
    rf"(.* )?id|id (no|number)|{_THING} ?(id|no|nr|num|number|code|code number|index)"
    r"|unnamed \d+|.*(序号|编号|学号|行号|病历号|住院号)|.*[^\x00-\x7f]id"
)
_MAYBE_ID = re.compile(rf"{_THING}|no|nr|num|number|index|idx|")
_NOTES = re.compile(r"notes?|remarks?|comments?|备注|说明")
_TOTAL = re.compile(r"(grand )?totals?|sum|mean|average|合计|总计|平均值?|均值")


def fold(text: object) -> str:
    """`Patient_ID`, `patientID` and `patient id` all become `patient id`."""
    words = re.sub(r"(?<=[a-z])(?=ID$|Id$)", " ", unicodedata.normalize("NFKC", str(text)))
    return " ".join(re.findall(r"[^\W_]+", words.casefold()))


def is_label(name: object) -> bool:
    return bool(_LABEL.fullmatch(fold(name)))


def is_id(name: object) -> bool:
    return bool(_ID.fullmatch(fold(name)))


def may_be_id(name: object) -> bool:
    """Names such as `No`, `index` and `#`, which measurements can have too."""
    return bool(_MAYBE_ID.fullmatch(fold(name)))


def is_notes(name: object) -> bool:
    return bool(_NOTES.fullmatch(fold(name)))


def is_total(text: object) -> bool:
    return bool(_TOTAL.fullmatch(fold(text)))
