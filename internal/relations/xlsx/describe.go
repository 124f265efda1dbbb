package xlsx

import (
	"strings"

	"github.com/skilleffect/skilleffect/internal/relations"
)

// Describe implements relations.Describer.
func (Relation) Describe(sample relations.Sample) []relations.Description {
	if !sample.Starts("PK\x03\x04") || !sample.Named(".xlsx", ".xlsm") && !strings.Contains(string(sample.Head), "xl/") {
		return nil
	}
	return []relations.Description{
		{Format: "XLSX", Evidence: relations.BySignature, Program: describeSheets + describeFrame},
		{Format: "XLSX", Evidence: relations.BySignature, Program: describeSheets + describeCells},
	}
}

const describeSheets = `import openpyxl
import pandas as pd
book = openpyxl.load_workbook(path, read_only=True, data_only=True)
part(layout="sheets: " + ", ".join(repr(name) for name in book.sheetnames))
for sheet in book.worksheets[:12]:
    top = list(sheet.iter_rows(min_row=1, max_row=30, values_only=True))
    layout = f"{sheet.max_row} rows and {sheet.max_column} columns declared" if sheet.max_row else ""
`

// The header is the first row that is nearly as full as the fullest, or a header with gaps above a row of values.
const describeFrame = `    filled = [len([cell for cell in row if cell is not None]) for row in top]
    above = ([i for i, n in enumerate(filled) if 4 * n > 3 * max(filled)] + [0])[0]
    if above and 2 * filled[above - 1] >= max(filled) and not all(isinstance(cell, str) for cell in top[above] if cell is not None):
        above -= 1
    df = pd.read_excel(path, sheet_name=sheet.title, skiprows=above, nrows=100)
    skip = f", skiprows={above}" if above else ""
    table(df, sheet.title, f"pd.read_excel({path!r}, sheet_name={sheet.title!r}{skip})", layout)
`

const describeCells = `    read_with = f"openpyxl.load_workbook({path!r}, read_only=True, data_only=True)[{sheet.title!r}]"
    part(sheet.title, read_with, layout, rows=[repr(row) for row in top[:8]])
`
