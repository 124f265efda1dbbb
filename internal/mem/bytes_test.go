package mem

import "testing"

func TestArithmeticSaturates(t *testing.T) {
	for name, got := range map[string]Bytes{
		"sum":             Sum(Unbounded-1, 2),
		"negative term":   Sum(5, -1),
		"product":         TiB.Times(1 << 40),
		"negative factor": MiB.Times(-1),
	} {
		if got != Unbounded {
			t.Errorf("%s = %d, want Unbounded", name, got)
		}
	}
	if got := Sum(MiB, KiB.Times(512)); got.String() != "1.5 MiB" {
		t.Errorf("got %v, want 1.5 MiB", got)
	}
}

func TestParse(t *testing.T) {
	for text, want := range map[string]Bytes{"4096": 4096, "64m": 64 * MiB, "64MB": 64 * MiB, "64Mi": 64 * MiB, " 1.5 GiB": 1536 * MiB, "7B": 7} {
		if got, err := Parse(text); err != nil || got != want {
			t.Errorf("Parse(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "MiB", "-1", "1MM", "nan", "inf", "1e30", "12 apples"} {
		if got, err := Parse(text); err == nil {
			t.Errorf("Parse(%q) = %v, want an error", text, got)
		}
	}
}
