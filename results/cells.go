package results

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

var errNewer = errors.New("upgrade twinbench")

var (
	grouped     = regexp.MustCompile(`^[1-9]\d{0,2}([,.' \x{a0}\x{202f}]\d{3})+$`)
	wholeAsReal = regexp.MustCompile(`^(\d+)[.,]0{1,2}$`)
	scientific  = regexp.MustCompile(`^\d([.,]\d+)?[eE]\+?\d+$`)
	groupMarks  = strings.NewReplacer(",", "", ".", "", "'", "", " ", "", "\u00a0", "", "\u202f", "")
)

// parseNumber reads a number whose decimal mark is a point, or a comma if commas is set. Its digits may be grouped.
func parseNumber(text string, commas bool) (float64, bool) {
	// A lone point is left from a cell that the spreadsheet took for text.
	lonePoint := strings.Contains(text, ".") && !strings.Contains(text, ",")
	mark := "."
	if commas && !lonePoint {
		mark = ","
	}
	if mark == "," || strings.ContainsAny(text, ",' \u00a0\u202f") {
		whole, fraction, _ := strings.Cut(text, mark)
		text = whole
		if grouped.MatchString(whole) {
			text = groupMarks.Replace(whole)
		}
		if fraction != "" {
			text += "." + fraction
		}
	}
	v, err := strconv.ParseFloat(text, 64)
	return v, err == nil && v >= 0
}

// timeLayouts are those in which a date cannot be mistaken.
var timeLayouts = []string{
	time.RFC3339, "2006-01-02 15:04:05Z07:00", time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04",
	"2006-01-02T15:04:05Z0700", "2006/01/02 15:04:05", "02.01.2006 15:04:05", "02.01.2006 15:04",
}

// parseTime gives the zero time for a date that cannot be read, since no answer depends on it.
func parseTime(text string) time.Time {
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t.UTC()
		}
	}
	return time.Time{}
}

// read is set for text from a file. It marks bytes that are not UTF-8, and adds the column's name to stray.
func (c column) read(text string, commas bool, stray *[]string) error {
	if utf8.ValidString(text) {
		return c.set(text, commas)
	}
	*stray = append(*stray, c.name)
	if c.set(strings.ToValidUTF8(text, "\ufffd"), commas) != nil {
		return strayError(c.name)
	}
	return nil
}

// decidingColumns are those in which a marked byte would make a row stand for another case, or for none.
var decidingColumns = strings.Fields(
	"workload variant size params local backend device_uuid status problem math cache seed traits")

// refuseStray refuses a row that had a stray byte where it matters, given the columns that had one.
func (r *Row) refuseStray(stray []string) error {
	for _, name := range stray {
		namesCard := r.DeviceUUID == "" && (name == "host" || name == "device_name")
		if namesCard || slices.Contains(decidingColumns, name) {
			return strayError(name)
		}
	}
	return nil
}

func strayError(name string) error {
	return fmt.Errorf(`%s has a byte that is not UTF-8: save the file as UTF-8 (in a spreadsheet, "CSV UTF-8")`, name)
}

// set is the inverse of text, and also undoes what a spreadsheet does to a cell.
func (c column) set(text string, commas bool) error {
	switch field := c.field.(type) {
	case *string:
		return c.setText(field, text)
	case *Figure:
		return c.setFigure(field, text, commas)
	case *[]float64:
		return c.setList(field, text)
	case *[]Finding:
		*field = splitWords[Finding](text)
	case *[]Caveat:
		*field = splitWords[Caveat](text)
	case *[]Trait:
		*field = splitWords[Trait](text)
	case *time.Time:
		*field = parseTime(text)
	case formatVersion:
		return checkFormat(text)
	}
	return nil
}

func splitWords[Word ~string](text string) []Word {
	var words []Word
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		words = append(words, Word(word))
	}
	return words
}

func checkFormat(text string) error {
	version, ok := parseNumber(text, true)
	if !ok || version < 1 {
		return fmt.Errorf("format is %q, which is not a version", text)
	}
	if version > Format {
		return fmt.Errorf("it is in results format %s, and this twinbench reads up to format %d: %w",
			text, Format, errNewer)
	}
	return nil
}

func (c column) setFigure(field *Figure, text string, commas bool) error {
	if text == "" {
		return nil
	}
	v, ok := parseNumber(text, commas)
	absurd := v > 1e30 && !strings.HasPrefix(c.name, "max_") // only an error can be of any size
	if !ok || absurd {
		return fmt.Errorf("%s is %q, which is not a measurement", c.name, text)
	}
	*field = Of(v)
	return nil
}

func (c column) setList(field *[]float64, text string) error {
	for part := range strings.FieldsSeq(text) {
		v, ok := parseNumber(part, strings.LastIndex(part, ",") > strings.LastIndex(part, "."))
		if !ok || math.IsInf(v, 0) {
			return fmt.Errorf("%s holds %q, which is not a measurement", c.name, part)
		}
		*field = append(*field, v)
	}
	return nil
}

func (c column) setText(field *string, text string) error {
	switch c.name {
	case "size", "local", "seed":
		if !strings.ContainsAny(text, ".,' \u00a0\u202feE") {
			break
		}
		if grouped.MatchString(text) {
			text = groupMarks.Replace(text)
		} else if scientific.MatchString(text) {
			return fmt.Errorf("%s is %q, which has lost digits; in the spreadsheet, show that column as text",
				c.name, text)
		}
		text = wholeAsReal.ReplaceAllString(text, "$1")
	case "status", "backend", "reference", "parity", "verdict":
		text = strings.ToLower(text)
	}
	*field = text
	return nil
}

// validate refuses a row that cannot have been measured.
func (r *Row) validate() error {
	if !slices.Contains([]Status{OK, Wrong, Skipped, BuildError, Fault, Timeout}, r.Status) {
		return fmt.Errorf("status is %q, which is not one of ok, wrong, skipped, build_error, fault and timeout",
			r.Status)
	}
	if len(r.RoundMediansUS) > 0 && r.MedianUS.Value > 100*slices.Max(r.RoundMediansUS) {
		return fmt.Errorf("median_us is %v, far above its rounds; a spreadsheet may have dropped its decimal point",
			r.MedianUS.Value)
	}
	if len(r.RoundMediansUS) > 0 && r.MedianUS.Value > 0 && r.MedianUS.Value < slices.Min(r.RoundMediansUS)/100 {
		return fmt.Errorf("median_us is %v, far below its rounds; a spreadsheet may have changed a decimal mark",
			r.MedianUS.Value)
	}
	return nil
}
