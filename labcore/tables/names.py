"""What the usual names mean, whatever their case, width and punctuation."""

import re
import unicodedata

LABEL = r"diagnosis( ?result)?|(class ?)?labels?|class|target|outcome|species"
LABEL += r"|诊断(结果)?|类别|分类|标签"
LIKE_LABEL = rf"y|(.* )?({LABEL}|result|category)( .*)?|.*(结果|诊断|类别|分类|标签)"
_THING = r"(patient|sample|case|subject|record|student|serial|row|line|obs|observation)"
ID = (
    rf"(.* )?id|id [a-z]+|id号|mrn|unnamed[ \d]*|{_THING} ?(id|no|nr|num|number|code|index)"
    r"|.*(序|编|学|行|考|工|病历|病例|病人|患者|样本|样品|住院|门诊|身份证)号|.*编码|.*[^\x00-\x7f]id"
)
NUMBERING = r"no|nr|idx|[a-z]id|"  # ids, if distinct integers; "#" is normalised to ""
LIKE_ID = rf"{_THING}|no|num|number|code|key|index|.*号|.*码|.*id"
WHEN_OR_WHO = r"(.* )?(date|phone|telephone)( .*)?|.*(日期|年月|电话|手机).*"
NOTES = r"notes?|remarks?|comments?|备注|说明"
TOTAL = (
    r"(grand |sub)?totals?|sum|mean|average|median|count|std|sd|stdev|m(ax|in)imum"
    r"|合计|总计|.*汇总|.*小计|平均值?|均值|中位数|计数|标准差|方差|最[大小]值"
)


def normalise_heading(text: object) -> str:
    """Return a heading as lower-case words, with single spaces and no punctuation.

    `Patient_ID`, `patientID` and `patient id` all become `patient id`.
    """
    words = re.sub(r"(?<=[a-z])(?=ID$|Id$)", " ", unicodedata.normalize("NFKC", str(text)))
    return " ".join(re.findall(r"[^\W_]+", words.casefold()))


def heading_means(kind: str, name: object) -> bool:
    """Return whether a heading matches `kind`, which is one of the patterns above."""
    return bool(re.fullmatch(kind, normalise_heading(name)))
