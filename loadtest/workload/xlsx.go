package workload

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
)

const (
	openXML       = "http://schemas.openxmlformats.org/"
	spreadsheet   = `xmlns="` + openXML + `spreadsheetml/2006/main"`
	relationship  = openXML + "officeDocument/2006/relationships"
	relationships = `<Relationships xmlns="` + openXML + `package/2006/relationships">`
	partType      = "application/vnd.openxmlformats-officedocument.spreadsheetml."
	maxSheetRows  = 1 << 20
)

// sheet gathers the rows of one worksheet, and the strings that they share.
type sheet struct {
	rows, shared strings.Builder
	count        int
	indexes      map[string]int
}

func (s *sheet) add(cells ...any) {
	s.count++
	fmt.Fprintf(&s.rows, `<row r="%d">`, s.count)
	for i, cell := range cells {
		kind := ""
		if text, ok := cell.(string); ok {
			if _, seen := s.indexes[text]; !seen {
				s.indexes[text] = len(s.indexes)
				fmt.Fprintf(&s.shared, "<si><t>%s</t></si>", text)
			}
			kind, cell = ` t="s"`, s.indexes[text]
		}
		fmt.Fprintf(&s.rows, `<c r="%c%d"%s><v>%v</v></c>`, 'A'+i, s.count, kind, cell)
	}
	s.rows.WriteString("</row>")
}

func (s *sheet) save(path string, lastColumn byte) error {
	parts := [][2]string{
		{"[Content_Types].xml", `<Types xmlns="` + openXML + `package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Override PartName="/xl/workbook.xml" ContentType="` + partType + `sheet.main+xml"/>` +
			`<Override PartName="/xl/worksheets/sheet1.xml" ContentType="` + partType + `worksheet+xml"/>` +
			`<Override PartName="/xl/sharedStrings.xml" ContentType="` + partType + `sharedStrings+xml"/></Types>`},
		{"_rels/.rels", relationships +
			`<Relationship Id="rId1" Type="` + relationship + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`},
		{"xl/workbook.xml", `<workbook ` + spreadsheet + ` xmlns:r="` + relationship + `">` +
			`<sheets><sheet name="Ledger" sheetId="1" r:id="rId1"/></sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", relationships +
			`<Relationship Id="rId1" Type="` + relationship + `/worksheet" Target="worksheets/sheet1.xml"/>` +
			`<Relationship Id="rId2" Type="` + relationship + `/sharedStrings" Target="sharedStrings.xml"/></Relationships>`},
		{"xl/worksheets/sheet1.xml", fmt.Sprintf(`<worksheet %s><dimension ref="A1:%c%d"/><sheetData>%s</sheetData></worksheet>`,
			spreadsheet, lastColumn, s.count, &s.rows)},
		{"xl/sharedStrings.xml", `<sst ` + spreadsheet + `>` + s.shared.String() + `</sst>`},
	}
	var failed error
	err := create(path, func(w io.Writer) {
		archive := zip.NewWriter(w)
		for _, part := range parts {
			member, err := archive.Create(part[0])
			if err == nil {
				_, err = io.WriteString(member, `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>`+"\n"+part[1])
			}
			failed = errors.Join(failed, err)
		}
		failed = errors.Join(failed, archive.Close())
	})
	return errors.Join(failed, err)
}

func writeLedger(path string, random *rand.Rand, scale float64) (answers, error) {
	s := sheet{indexes: map[string]int{}}
	s.add("entry", "period", "vendor", "account", "quantity", "amount", "status", "memo")
	var approved, largest int
	var largestRow []any
	accounts, statuses := map[string]int{}, map[string]int{}
	for i := range min(scaled(150_000, scale), maxSheetRows-1) {
		vendor, cents := fmt.Sprintf("Vendor %04d", random.IntN(3_000)), 100+random.IntN(2_000_000)
		account := pick(random, "travel", "rent", "software", "hardware", "payroll", "legal", "marketing")
		status := pick(random, "approved", "approved", "approved", "pending", "rejected")
		s.add(i+1, fmt.Sprintf("2025-%02d", 1+random.IntN(12)), vendor, account, 1+random.IntN(50), money(cents), status,
			pick(random, "monthly invoice", "one-off purchase", "renewal", "refund due"))
		accounts[account] += cents
		statuses[status]++
		if status == "approved" {
			approved += cents
		}
		if cents > largest {
			largest, largestRow = cents, []any{i + 1, vendor, money(cents)}
		}
	}
	return answers{
		"approved": money(approved),
		"accounts": amounts(accounts),
		"largest":  largestRow,
		"statuses": statuses,
	}, s.save(path, 'H')
}
