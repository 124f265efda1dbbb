package xlsx

import (
	"archive/zip"
	"io"
	"path"
	"strings"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// maxEntries bounds the sheets of a workbook, and the number formats that it defines.
const maxEntries = 1 << 12

// Book is an open workbook. It belongs to one goroutine.
type Book struct {
	Tabs []Tab
	// Active is the position of the tab that is shown first. There may be none there.
	Active   int
	Date1904 bool
	Styles   []Style

	store   *Store
	parts   map[string]*zip.File
	strings sharedStrings
	sheets  map[sheetKey]*Sheet
	text    int // bytes of names and formats
}

// Tab is a sheet, before it is read.
type Tab struct {
	Name string
	// State is "visible", "hidden" or "veryHidden".
	State string
	Chart bool
	part  string
}

// Open reads the list of sheets and the styles. The file must be readable whenever a sheet is loaded.
func Open(store *Store, file io.ReaderAt, size int64) (b *Book, err error) {
	defer arena.Recover(&err)
	b = &Book{store: store, parts: openArchive(file, size), sheets: map[sheetKey]*Sheet{}}
	b.readWorkbook(b.readManifest())
	b.readStyles()
	return b, nil
}

// Has reports whether the archive holds a part.
func (b *Book) Has(part string) bool { return b.parts[part] != nil }

// Heap is the memory that b holds on the heap, with the buffers of one part that is being read.
func (b *Book) Heap() mem.Bytes {
	const perPart, perStyle, inflater = 512, 48, 256 << 10
	return mem.Bytes(perPart*len(b.parts) + perStyle*len(b.Styles) + b.text + inflater)
}

// keep counts a text that stays on the heap.
func (b *Book) keep(text string) string {
	if b.text += len(text); b.text > maxDirectory {
		fail("its names and number formats are longer than %d bytes", maxDirectory)
	}
	return text
}

// readManifest notes where the shared strings are, and returns the workbook's part.
func (b *Book) readManifest() (workbook string) {
	const family = "application/vnd.openxmlformats-officedocument.spreadsheetml."
	isWorkbook := func(kind string) bool {
		return kind == family+"sheet.main+xml" || kind == family+"template.main+xml" ||
			kind == "application/vnd.ms-excel.sheet.macroEnabled.main+xml" || kind == "application/vnd.ms-excel.template.macroEnabled.main+xml"
	}
	var fallback string
	b.read("[Content_Types].xml", maxPart, func(s *scanner) {
		for range s.children() {
			kind, part := s.attribute("ContentType"), strings.TrimPrefix(s.attribute("PartName"), "/")
			switch {
			case isWorkbook(kind) && part == "":
				fallback = "xl/workbook.xml"
			case isWorkbook(kind) && workbook == "":
				workbook = part
			case kind == family+"sharedStrings+xml" && b.strings.part == "":
				b.strings.part = part
			}
		}
		s.finish()
	})
	if workbook == "" && fallback == "" {
		fail("it holds no workbook")
	} else if workbook == "" {
		return fallback
	}
	if b.strings.part != "" && !b.Has(b.strings.part) {
		fail("it lacks the part %s", b.strings.part)
	}
	return workbook
}

// links visits the relationships of a part that lead to other parts.
func (b *Book) links(from string, visit func(id, kind, part string)) {
	folder, name := path.Split(from)
	if list := folder + "_rels/" + name + ".rels"; b.Has(list) {
		b.read(list, maxPart, func(s *scanner) {
			for range s.children() {
				if s.attribute("TargetMode") == "External" {
					continue
				}
				target, absolute := strings.CutPrefix(s.attribute("Target"), "/")
				if !absolute {
					target = path.Join(folder, target)
				}
				visit(s.attribute("Id"), s.attribute("Type"), target)
			}
			s.finish()
		})
	}
}

func (b *Book) readWorkbook(part string) {
	targets := map[string]Tab{}
	b.links(part, func(id, kind, part string) {
		targets[b.keep(id)] = Tab{part: b.keep(part), Chart: strings.Contains(kind, "chartsheet")}
	})
	b.read(part, maxPart, func(s *scanner) {
		if !s.is("workbook") {
			s.fail("the format is Strict Open XML, or is not a workbook")
		}
		for name := range s.children() {
			switch string(name) {
			case "workbookPr":
				flag := s.attribute("date1904")
				b.Date1904 = flag != "" && flag != "0" && flag != "f" && flag != "false"
			case "bookViews":
				first := true
				for range s.children() {
					if first {
						b.Active, first = s.number("activeTab", 0), false
					}
				}
			case "sheets":
				for range s.children() {
					b.addTab(s, targets)
				}
			}
		}
		s.finish()
	})
}

func (b *Book) addTab(s *scanner, targets map[string]Tab) {
	var id string
	for _, a := range s.attributes {
		if strings.HasSuffix(string(a.name), ":id") {
			id = string(a.value)
		}
	}
	tab, linked := targets[id]
	tab.Name, tab.State = b.keep(s.attribute("name")), s.attribute("state")
	if s.raw("state") == nil {
		tab.State = "visible"
	}
	valid := linked && b.Has(tab.part) && tab.Name != "" && !strings.ContainsAny(tab.Name, `\*?:/[]`) && len(b.Tabs) < maxEntries
	for _, other := range b.Tabs {
		valid = valid && !strings.EqualFold(other.Name, tab.Name)
	}
	if !valid || tab.State != "visible" && tab.State != "hidden" && tab.State != "veryHidden" {
		s.fail("sheet %d, %q, is missing or has an invalid name or state", len(b.Tabs)+1, tab.Name)
	}
	b.Tabs = append(b.Tabs, tab)
}
