package xlsx

import "strings"

// maxStyles is twice what Excel allows.
const maxStyles = 1 << 17

// Style is what a cell's number format says.
type Style struct {
	// Format is the format's code. Undefined says that the style names a format which the workbook lacks.
	Format    string
	Undefined bool
	// Date says that a number is a date or a time, and Elapsed that it is then a duration.
	Date, Elapsed bool
}

func (b *Book) readStyles() {
	const part, firstCustom = "xl/styles.xml", 164
	custom := map[int]string{}
	var formats []int
	if b.Has(part) {
		b.read(part, maxPart, func(s *scanner) {
			for name := range s.children() {
				defines, uses := string(name) == "numFmts", string(name) == "cellXfs"
				for range s.children() {
					if defines {
						custom[s.number("numFmtId", 0)] = b.keep(s.attribute("formatCode"))
					} else if uses {
						formats = append(formats, s.number("numFmtId", 0))
					}
					if len(custom) > maxEntries || len(formats) > maxStyles {
						s.fail("there are more than %d number formats or %d styles", maxEntries, maxStyles)
					}
				}
			}
			s.finish()
		})
	}
	if formats == nil {
		formats = []int{0}
	}
	known := map[int]Style{}
	for _, id := range formats {
		if _, ok := known[id]; !ok {
			code, defined := custom[id]
			if !defined {
				code = builtinFormat(id)
			}
			first, _, _ := strings.Cut(code, ";")
			known[id] = Style{Format: code, Undefined: !defined && id >= firstCustom, Date: showsDate(first), Elapsed: showsElapsed(first)}
		}
		b.Styles = append(b.Styles, known[id])
	}
}

// builtinFormat spells the formats that need no definition as openpyxl does.
func builtinFormat(id int) string {
	codes := [...]string{
		1: "0", "0.00", "#,##0", "#,##0.00",
		`"$"#,##0_);("$"#,##0)`, `"$"#,##0_);[Red]("$"#,##0)`, `"$"#,##0.00_);("$"#,##0.00)`, `"$"#,##0.00_);[Red]("$"#,##0.00)`,
		"0%", "0.00%", "0.00E+00", "# ?/?", "# ??/??",
		"mm-dd-yy", "d-mmm-yy", "d-mmm", "mmm-yy", "h:mm AM/PM", "h:mm:ss AM/PM", "h:mm", "h:mm:ss", "m/d/yy h:mm",
		37: "#,##0_);(#,##0)", "#,##0_);[Red](#,##0)", "#,##0.00_);(#,##0.00)", "#,##0.00_);[Red](#,##0.00)",
		`_(* #,##0_);_(* \(#,##0\);_(* "-"_);_(@_)`,
		`_("$"* #,##0_);_("$"* \(#,##0\);_("$"* "-"_);_(@_)`,
		`_(* #,##0.00_);_(* \(#,##0.00\);_(* "-"??_);_(@_)`,
		`_("$"* #,##0.00_)_("$"* \(#,##0.00\)_("$"* "-"??_)_(@_)`,
		"mm:ss", "[h]:mm:ss", "mmss.0", "##0.0E+0", "@",
	}
	if id < len(codes) && codes[id] != "" {
		return codes[id]
	}
	return "General"
}

func isElapsedUnit(bracket string) bool {
	return strings.Contains("[h][hh][m][mm][s][ss]", bracket) && strings.Count(bracket, "[") == 1
}

// showsDate looks for the letter of a date that is not quoted, escaped or in brackets such as [Red].
func showsDate(section string) bool {
	var previous byte
	for i := 0; i < len(section); i++ {
		c, rest := section[i], section[i+1:]
		if end := strings.IndexAny(rest, "\"\n"); c == '"' && end >= 0 && rest[end] == '"' {
			i += end + 1
		} else if end := strings.IndexByte(rest, ']'); c == '[' && end >= 0 && !isElapsedUnit(section[i:i+end+2]) {
			i += end + 1
		} else if strings.IndexByte("dmhysDMHYS", c) >= 0 && previous != '_' && previous != '\\' {
			return true
		} else {
			previous = c
		}
	}
	return false
}

func showsElapsed(section string) bool {
	for _, part := range strings.Split(strings.ToLower(section), "[")[1:] {
		if unit, _, closed := strings.Cut(part, "]"); closed && isElapsedUnit("["+unit+"]") {
			return true
		}
	}
	return false
}
