package results

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// resumed is a CSV made ready for more rows.
type resumed struct {
	rows   []Row
	text   string // its whole lines, with every column of the format
	layout *layout
}

// resume reads a CSV and adds the columns that it lacks after those that it has.
// Every cell stays as it is spelt, so nothing that a user added is lost.
func resume(data []byte) (resumed, error) {
	text, err := decode(data)
	if err != nil {
		return resumed{}, err
	}
	s, err := openSheet(text)
	if err != nil {
		return resumed{}, err
	}
	// A line that twinbench left without its end may lack its last cell, and can be measured again.
	if strings.HasPrefix(string(data), plainHeader) && strings.HasSuffix(s.text, ",") {
		s.text = s.text[:strings.LastIndex(s.text, "\n")+1]
	}
	rows, err := s.rows()
	if err != nil && !errors.Is(err, ErrTorn) {
		return resumed{}, err
	}
	var missing []string
	for k, name := range columnNames {
		if s.places[k] >= 0 {
			continue
		}
		if slices.Contains(s.names, name) {
			return resumed{}, fmt.Errorf("its added column %s has the name of one of twinbench's: rename it", name)
		}
		missing = append(missing, name)
	}
	return resumed{
		rows:   rows,
		text:   markFor(data) + s.title + s.widen(missing, rows),
		layout: newLayout(slices.Concat(s.names, missing), s.separator, s.decimalCommas()),
	}, nil
}

// markFor returns UTF-8's byte-order mark for a file that had any, since a spreadsheet needs it to read the file.
func markFor(data []byte) string {
	for _, mark := range []string{"\ufeff", "\xff\xfe", "\xfe\xff"} {
		if strings.HasPrefix(string(data), mark) {
			return "\ufeff"
		}
	}
	return ""
}

// widen returns the sheet's whole lines, with cells for the missing columns. rows are the sheet's own.
func (s *sheet) widen(missing []string, rows []Row) string {
	var out strings.Builder
	added := newLayout(missing, s.separator, s.decimalCommas())
	separator := string(s.separator)
	records := s.records()
	for {
		rec, err := records.next()
		if errors.Is(err, io.EOF) || errors.Is(err, ErrTorn) {
			return out.String()
		}
		line := strings.TrimSuffix(rec.text, "\n")
		if len(missing) == 0 || rec.isEmpty() {
			out.WriteString(line + "\n")
			continue
		}
		// Only empty cells stand past the header's last.
		for range len(rec.cells) - len(s.names) {
			line = line[:strings.LastIndex(line, separator)]
		}
		out.WriteString(line + strings.Repeat(separator, max(len(s.names)-len(rec.cells), 0)+1))
		if s.isHeader(rec) {
			out.WriteString(strings.Join(missing, separator) + "\n")
			continue
		}
		out.Write(added.encode(rows[:1]))
		rows = rows[1:]
	}
}
