package t4

import (
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/twinbench/twinbench/internal/base/units"
)

// maxBytes is the largest file, unpacked.
const maxBytes = 2 << 30

// unpack returns a file's bytes, decompressed if they are gzip's. It keeps none of a file that is over the limit.
func unpack(in *io.SectionReader, limit int64) ([]byte, error) {
	if in.Size() > limit {
		return nil, fmt.Errorf("it is over the limit of %s", units.Bytes(limit))
	}
	if !isGzip(in) {
		return readExactly(in, in.Size())
	}
	if stated := statedSize(in); stated > limit {
		return nil, fmt.Errorf("its last bytes say that it unpacks to %s, over the limit of %s; or it is cut short",
			units.Bytes(stated), units.Bytes(limit))
	}
	size, err := countUnpacked(in, limit+1)
	if err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	if size > limit {
		return nil, fmt.Errorf("it is over the limit of %s, unpacked", units.Bytes(limit))
	}
	unzipped, err := gunzip(in)
	if err != nil {
		return nil, err
	}
	return readExactly(unzipped, size)
}

func readExactly(r io.Reader, size int64) ([]byte, error) {
	data := make([]byte, size)
	_, err := io.ReadFull(r, data)
	return data, err
}

func isGzip(in *io.SectionReader) bool {
	var magic [2]byte
	_, err := in.ReadAt(magic[:], 0)
	return err == nil && magic == [2]byte{0x1f, 0x8b}
}

// statedSize returns the size that ends a gzip file, or 0 if it cannot be true.
// It is only the last member's, and wraps at 4 GiB, so the whole may be larger.
func statedSize(in *io.SectionReader) int64 {
	const bestRatio = 1032 // of deflate
	var trailer [4]byte
	_, err := in.ReadAt(trailer[:], in.Size()-4)
	size := int64(binary.LittleEndian.Uint32(trailer[:]))
	if err != nil || size > bestRatio*in.Size() {
		return 0
	}
	return size
}

// countUnpacked counts the bytes that a gzip file unpacks to, as far as most.
func countUnpacked(in *io.SectionReader, most int64) (int64, error) {
	unzipped, err := gunzip(in)
	if err != nil {
		return 0, err
	}
	return io.Copy(io.Discard, io.LimitReader(unzipped, most))
}

// gunzip reads from the start, wherever in has got to.
func gunzip(in *io.SectionReader) (io.Reader, error) {
	return gzip.NewReader(io.NewSectionReader(in, 0, in.Size()))
}
