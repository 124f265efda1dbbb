package workload

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/klauspost/compress/zstd"
)

// The cube is days of a square map, in chunks of some days of a square tile.
const side, chunkDays, chunkSide = 512, 8, 128

const cubeMetadata = `{
  "zarr_format": 3, "node_type": "array", "shape": [%d, %[2]d, %[2]d], "data_type": "float32", "fill_value": 0.0,
  "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [%d, %[4]d, %[4]d]}},
  "chunk_key_encoding": {"name": "default", "configuration": {"separator": "/"}},
  "codecs": [
    {"name": "bytes", "configuration": {"endian": "little"}},
    {"name": "zstd", "configuration": {"level": 0, "checksum": false}}
  ],
  "attributes": {"units": "degC"}
}`

type cube struct {
	random    *rand.Rand
	sum, core float64
	frosts    int
	highs     []float64
}

func writeCube(path string, random *rand.Rand, scale float64) (answers, error) {
	slabs := max(int(48*scale), 1)
	days := slabs * chunkDays
	c := cube{random: random, highs: slices.Repeat([]float64{math.Inf(-1)}, days)}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderCRC(false))
	if err != nil {
		return nil, err
	}
	defer encoder.Close()
	const tiles = side / chunkSide
	for i := range slabs * tiles * tiles {
		slab, row, column := i/(tiles*tiles), i/tiles%tiles, i%tiles
		name := filepath.Join(path, fmt.Sprintf("c/%d/%d/%d", slab, row, column))
		packed := encoder.EncodeAll(c.chunk(slab*chunkDays, row*chunkSide, column*chunkSide), nil)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, packed, 0o644)); err != nil {
			return nil, err
		}
	}
	return answers{
		"mean":   c.sum / float64(days*side*side),
		"highs":  c.highs,
		"frosts": c.frosts,
		"window": c.core / float64(days*200*200),
	}, os.WriteFile(filepath.Join(path, "zarr.json"), fmt.Appendf(nil, cubeMetadata, days, side, chunkDays, chunkSide), 0o644)
}

// chunk draws temperatures that follow season and latitude, to a hundredth of a degree.
func (c *cube) chunk(firstDay, top, left int) (encoded []byte) {
	var sum float64
	for day := firstDay; day < firstDay+chunkDays; day++ {
		season := 10 * math.Sin(2*math.Pi*float64(day)/365)
		for i := range chunkSide * chunkSide {
			y, x := top+i/chunkSide, left+i%chunkSide
			reading := float32(math.Round(100*(season+float64(y)/16-5+3*c.random.NormFloat64())) / 100)
			encoded = binary.LittleEndian.AppendUint32(encoded, math.Float32bits(reading))
			sum += float64(reading)
			c.highs[day] = max(c.highs[day], float64(reading))
			if reading < 0 {
				c.frosts++
			}
			if y >= 100 && y < 300 && x >= 100 && x < 300 {
				c.core += float64(reading)
			}
		}
	}
	c.sum += sum
	return encoded
}
