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
	mark := "."
	if commas && !strings.Contains(text, ".") || commas && strings.Contains(text, ",") {
		mark = "," // a lone point is left from a cell that the spreadsheet took for text
	}
	if mark == "," || strings.ContainsAny(text, ",' \u00a0\u202f") {
		whole, fraction, _ := strings.Cut(text, mark)
		if grouped.MatchString(whole) {
			whole = groupMarks.Replace(whole)
		}
		if text = whole; fraction != "" {
			text += "." + fraction
		}
	}
	v, err := strconv.ParseFloat(text, 64)
	return v, err == nil && v >= 0
}

// timeLayouts are those in which a date cannot be mistaken.
var timeLayouts = []string{time.RFC3339, "2006-01-02 15:04:05Z07:00", time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04", "2006/01/02 15:04:05", "02.01.2006 15:04:05", "02.01.2006 15:04"}

// set is the inverse of text, and also undoes what a spreadsheet does to a cell.
func (c column) set(text string, commas bool) error {
	switch field := c.field.(type) {
	case *string:
		return c.setText(field, text)
	case *Figure:
		v, ok := parseNumber(text, commas)
		if *field = (Figure{v, ok}); text != "" && (!ok || v > 1e30 && !strings.HasPrefix(c.name, "max_")) {
			return fmt.Errorf("%s is %q, which is not a measurement", c.name, text)
		}
	case *[]float64:
		for part := range strings.FieldsSeq(text) {
			v, ok := parseNumber(part, true)
			if *field = append(*field, v); !ok || math.IsInf(v, 0) {
				return fmt.Errorf("%s holds %q, which is not a measurement", c.name, part)
			}
		}
	case *[]Finding:
		for part := range strings.FieldsSeq(text) {
			*field = append(*field, Finding(part))
		}
	case *[]Trait:
		for part := range strings.FieldsSeq(text) {
			*field = append(*field, Trait(part))
		}
	case *time.Time:
		for _, layout := range timeLayouts { // no answer depends on the date, so one that cannot be read is left empty
			if t, err := time.Parse(layout, text); err == nil {
				*field = t.UTC()
				break
			}
		}
	case formatVersion:
		if version, ok := parseNumber(text, true); !ok || version < 1 {
			return fmt.Errorf("format is %q, which is not a version", text)
		} else if version > Format {
			return fmt.Errorf("it is in results format %s, and this twinbench reads up to format %d: %w", text, Format, errNewer)
		}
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
			return fmt.Errorf("%s is %q, which has lost digits; in the spreadsheet, show that column as text", c.name, text)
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
		return fmt.Errorf("status is %q, which is not one of ok, wrong, skipped, build_error, fault and timeout", r.Status)
	}
	if rounds := r.RoundMediansUS; len(rounds) > 0 && r.MedianUS.Value > 100*slices.Max(rounds) {
		return fmt.Errorf("median_us is %v, far above its rounds; a spreadsheet may have dropped its decimal point", r.MedianUS.Value)
	}
	return nil
}
