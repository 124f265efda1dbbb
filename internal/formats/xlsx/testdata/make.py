"""Writes the workbook fixtures, with openpyxl 3.1 and by hand. Run it in this directory."""

import datetime as dt
import zipfile

import openpyxl
import openpyxl.chart
from openpyxl.comments import Comment

book = openpyxl.Workbook()
orders = book.active
orders.title = "Orders"
orders.append(["id", "day", "region", "units", "price", "paid", "zip", "note", "total"])
for i in range(1, 41):
    day = dt.datetime(2024, 1, 1) + dt.timedelta(days=3 * i)
    note = [None, "rush", "n/a", "café & <tea>"][i % 4]
    orders.append([i, day, ["North", "South", "East"][i % 3], i % 7, i * 1.25, i % 2 == 0, f"0{i}", note, f"=D{i + 1}*E{i + 1}"])

report = book.create_sheet("Report")
report["B2"] = "Yearly report"
report.merge_cells("B2:E2")
for row in [[], [None, "team", 2023, 2024, "team"], [None, "red", 1, 2.5, "x"], [None, None, 3, None, 7], [], [None, "sum", 4, 2.5]]:
    report.append(row)
report.merge_cells("B5:B6")
report["G10"].number_format = "0.00"
report["A12"].comment = Comment("checked", "")

kinds = book.create_sheet("Kinds")
day, clock, span = dt.datetime(2020, 5, 17, 8, 30), dt.time(9, 15, 30), dt.timedelta(hours=30)
columns = {
    "bool gap": [True, None, False],
    "bool int": [True, 5, 0],
    "bool words": ["TRUE", "false", True],
    "bool first": [True, "false", True],
    "words gap": ["True", None, "False"],
    "number words": [" 1", "2.5 ", "1e3"],
    "int words": ["+1", "007", 3],
    "infinite": ["inf", 1, "-Infinity"],
    "mixed": [1, "two", 3.5],
    "errors": ["#DIV/0!", 1, 2],
    "blank": [None, None, None],
    "dates": [day, None, day.replace(microsecond=250000)],
    "dates words": [day, "soon", None],
    "iso": ["2020-01-02", None, "2021-03-04"],
    "times": [clock, None, dt.time()],
    "spans": [span, None, -span],
    "spaces": [" ", "a", "NULL"],
    "huge": [1e20, 1, 2],
}
for row in [list(columns), *zip(*columns.values(), strict=True)]:
    kinds.append(row)
book.create_sheet("Empty").sheet_state = "hidden"
book.create_sheet("Heading").append(["a", "b"])
book.save("shop.xlsx")

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
FORMATS = [0, 14, 46, 164, 165, 166, 21]
STRINGS = """<si><t>plain</t></si><si><r><t xml:space="preserve">rich </t></r><r><rPr><b/></rPr><t>text</t></r><rPh sb="0" eb="1"><t>x</t></rPh></si>
<si><t>a_x000D_b_x005F_c&#10;&#x1F600;&amp;\r\n<![CDATA[<raw>]]></t></si><si><t/></si>"""
SHEETS = {
    "Values": """<dimension ref="A1:C2"/><sheetData>
<row r="1"><c r="A1"><v>3</v></c><c r="B1"><v>3.0</v></c><c r="C1"><v>1E3</v></c><c r="D1"><v>123456789012345678901</v></c><c r="E1"><v>-0.0</v></c><c r="F1"><v>0.30000000000000004</v></c></row>
<row r="2"><c r="A2" t="s"><v>0</v></c><c t="s"><v>1</v></c><c t='s'><!-- note --><v>2</v></c><c t="s"><v>3</v></c><c t="inlineStr"><is><t>_x005F_</t></is></c><c t="str"><v></v></c></row>
<row><c s="1"><v>59</v></c><c s="1"><v>60</v></c><c s="1"><v>61.99999999999</v></c><c s="6"><v>0.5000001</v></c><c s="1"><v>-1.25</v></c><c s="1"><v>1e9</v></c></row>
<row><c s="2"><v>1.0000057928</v></c><c s="3"><v>2</v></c><c s="4"><v>45000</v></c><c s="5"><v>-0.0000001</v></c><c t="d"><v>2021-02-03T04:05:06.78Z</v></c><c t="d"><v>2021-02-03</v></c></row>
<row r="6"><c r="B6" t="b"><v>1</v></c><c r="C6" t="e"><v>#N/A</v></c><c r="D6" s="1"/></row><row r="8"/></sheetData>""",
    "Formulas": """<sheetData><row r="1">
<c r="A1"><f t="shared" ref="A1:B3" si="0">SUM(C1:$D$2,  'My, 1'!E$1,C:D,2:3)&amp;"A1"&amp;LOG10($F1)+1.5E+3+Rate+T[[#All],[A1]]+#REF!</f><v>1</v></c>
<c r="B1"><f t="shared" si="0"/><v>2</v></c></row><row r="3"><c r="A3" t="str"><f t="shared" si="0"/><v>x</v></c>
<c r="B3"><f t="array" ref="B3:B4">A1:A2*2</f><v>4</v></c><c r="C3"><f>NOW()</f></c></row></sheetData>""",
    "Prefixed": """<x:sheetData xmlns:x="MAIN"><x:row r="2"><x:c r="B2" t="s"><x:v>0</x:v></x:c><x:c r="C2"><x:v>7</x:v></x:c></x:row></x:sheetData>
<hyperlinks><hyperlink ref="B2" location="Values!A1"/><hyperlink ref="D4" location="Values!A1"/></hyperlinks>""".replace("MAIN", MAIN),
}


def write(name, properties):
    formats = """<numFmt numFmtId="164" formatCode="[Red]0 &quot;days&quot;\\h;yy"/><numFmt numFmtId="165" formatCode="[$-409]MMM"/><numFmt numFmtId="166" formatCode="[mm]:ss"/>"""
    looks = "<fonts><font/></fonts><fills><fill><patternFill/></fill></fills><borders><border/></borders>"
    styles = "".join(f'<xf numFmtId="{n}"/>' for n in FORMATS)
    tabs = "".join(f'<sheet name="{s}" sheetId="{i + 1}" r:id="{s}"/>' for i, s in enumerate(SHEETS))
    links = "".join(f'<Relationship Id="{s}" Type="{LINKS}/worksheet" Target="{s}.xml"/>' for s in SHEETS)
    parts = {
        "[Content_Types].xml": f"""<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
<Override PartName="/xl/workbook.xml" ContentType="{TYPE}.sheet.main+xml"/><Override PartName="/xl/words.xml" ContentType="{TYPE}.sharedStrings+xml"/></Types>""",
        "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{LINKS}">{properties}<sheets>{tabs}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{links}</Relationships>',
        "xl/styles.xml": f'<styleSheet xmlns="{MAIN}"><numFmts>{formats}</numFmts>{looks}<cellXfs>{styles}</cellXfs></styleSheet>',
        "xl/words.xml": f'\ufeff<?xml version="1.0" encoding="UTF-8"?>\r\n<sst xmlns="{MAIN}">{STRINGS}</sst>',
    } | {f"xl/{s}.xml": f'<worksheet xmlns="{MAIN}">{body}</worksheet>' for s, body in SHEETS.items()}
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        for part, text in parts.items():
            archive.writestr(part, text)


write("odd.xlsx", "")
write("mac.xlsx", '<workbookPr date1904="true"/><bookViews><workbookView activeTab="1"/></bookViews>')

charted = openpyxl.Workbook()
charted.active.append([1, 2])
chart = openpyxl.chart.BarChart()
chart.add_data(openpyxl.chart.Reference(charted.active, 1, 1, 2, 1))
charted.create_chartsheet("Plot").add_chart(chart)
charted.save("chart.xlsx")
