"""What the usual column names mean, whatever their case, width and punctuation."""

import re
import unicodedata

_LABEL = re.compile(
    r"diagnosis( ?result)?|(class ?)?labels?|class|target|outcome|result|species|category"
    r"|诊断(结果)?|类别|分类|标签|结果"
)
_THING = r"(patient|sample|case|subject|record|student|serial|row|line|obs|observation)"
_ID = re.compile(
    rf"(.* )?id|id [a-z]+|id号|mrn|unnamed \d+"
    rf"|{_THING} ?(id|no|nr|num|number|code|code number|index)"
    r"|.*(序|编|学|行|考|工|病历|病例|病人|患者|样本|样品|住院|门诊|身份证)号|.*编码|.*[^\x00-\x7f]id"
)
_MAYBE_ID = re.compile(
    rf"{_THING}|no|nr|num|number|code|key|index|idx||.*[^信]号|.*码"
    r"|(?!.*(acid|lipid|fluid|solid|liquid|oid|humid|grid)$).*id"
)
_SEX = re.compile(r"sex|gender|性别")
_NOTES = re.compile(r"notes?|remarks?|comments?|备注|说明")
_SUBTOTAL = re.compile(r".* total|.*subtotal|.*(汇总|小计)")
_TOTAL = re.compile(
    r"totals?|sum|mean|average|median|count|std|sd|stdev|m(ax|in)imum"
    r"|合计|总计|平均值?|均值|中位数|计数|标准差|方差|最[大小]值"
)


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


def is_sex(name: object) -> bool:
    return bool(_SEX.fullmatch(fold(name)))


def is_subtotal(text: object) -> bool:
    return bool(_SUBTOTAL.fullmatch(fold(text)))


def is_total(text: object) -> bool:
    return bool(_TOTAL.fullmatch(fold(text)))
