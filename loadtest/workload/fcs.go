package workload

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strings"
)

const (
	panelChannels = 24
	// The text segment is padded to end just before the events.
	textStart, eventsStart = 64, 4096
)

func writePanel(path string, random *rand.Rand, scale float64) (answers, error) {
	events := scaled(2_500_000, scale)
	labels, markers := []string{"FSC-A", "SSC-A"}, map[string]string{}
	for i := len(labels); i < panelChannels; i++ {
		labels = append(labels, fmt.Sprintf("FL%d-A", i-1))
		markers[labels[i]] = fmt.Sprintf("CD%d", 1+random.IntN(200))
	}
	means, gated := make([]float64, panelChannels), 0
	err := create(path, func(w io.Writer) {
		_, _ = io.WriteString(w, panelHeader(events, labels, markers))
		var event [panelChannels]float32
		var encoded []byte
		for range events {
			encoded = encoded[:0]
			for i := range event {
				event[i] = float32(random.ExpFloat64() * 9_000)
				encoded = binary.LittleEndian.AppendUint32(encoded, math.Float32bits(event[i]))
				means[i] += float64(event[i])
			}
			if event[0] > 10_000 && event[1] < 5_000 {
				gated++
			}
			_, _ = w.Write(encoded)
		}
	})
	for i := range means {
		means[i] /= float64(events)
	}
	return answers{
		"metadata": map[string]any{"events": events, "channels": panelChannels, "cytometer": "Model 24"},
		"markers":  markers,
		"means":    means,
		"gate":     gated,
	}, err
}

// panelHeader is all of an FCS 3.1 file that comes before its events.
func panelHeader(events int, labels []string, markers map[string]string) string {
	var text strings.Builder
	first, last := eventsStart, eventsStart+4*len(labels)*events-1
	fmt.Fprintf(&text, "/$BEGINANALYSIS/0/$ENDANALYSIS/0/$BEGINSTEXT/0/$ENDSTEXT/0/$NEXTDATA/0/$BEGINDATA/%d/$ENDDATA/%d/", first, last)
	fmt.Fprintf(&text, "$BYTEORD/1,2,3,4/$DATATYPE/F/$MODE/L/$CYT/Model 24/$PAR/%d/$TOT/%d/", len(labels), events)
	for i, label := range labels {
		fmt.Fprintf(&text, "$P%[1]dN/%[2]s/$P%[1]dB/32/$P%[1]dE/0,0/$P%[1]dR/262144/", i+1, label)
		if marker := markers[label]; marker != "" {
			fmt.Fprintf(&text, "$P%dS/%s/", i+1, marker)
		}
	}
	if last > 99_999_999 { // too long for the header, which then leaves both to the text
		first, last = 0, 0
	}
	offsets := fmt.Sprintf("FCS3.1    %8d%8d%8d%8d%8d%8d", textStart, textStart+text.Len()-1, first, last, 0, 0)
	return fmt.Sprintf("%-*s%-*s", textStart, offsets, eventsStart-textStart, text.String())
}
