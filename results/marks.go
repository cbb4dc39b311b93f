package results

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// These match the numbers whose mark cannot be one that groups digits.
var (
	decimalComma = regexp.MustCompile(`,(\d{1,2}|\d{4,})$|^0,\d|\d[.' \x{a0}\x{202f}]?\d{3},\d+$|^\d,\d+[eE]`)
	decimalPoint = regexp.MustCompile(`\.(\d{1,2}|\d{4,})$|^0\.[^,]*$|\d[,' \x{a0}\x{202f}]?\d{3}\.\d+$`)
)

// eitherWay matches the numbers whose mark may be decimal or may group digits: 5.144 and 5,144.
var eitherWay = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)

// marks is what a sheet's numbers show of its decimal mark.
type marks struct {
	comma     string // the first number with a decimal comma, if there is one
	commaLine int
	points    bool // a figure has a decimal point
}

// surveyMarks goes through the whole sheet, since one decimal comma puts every 5.144 before it in doubt.
func (s *sheet) surveyMarks() marks {
	var found marks
	columns := new(Row).columns()
	r := newReader(s.text, s.separator)
	r.ReuseRecord = true
	for {
		cells, err := r.Read()
		if err != nil {
			return found // rows says what is wrong with a line
		}
		for k, place := range s.places {
			if place >= 0 && place < len(cells) {
				found.note(columns[k], strings.TrimSpace(cells[place]))
			}
		}
		if found.comma != "" {
			line, _ := r.FieldPos(0)
			found.commaLine = strings.Count(s.title, "\n") + line
			return found
		}
	}
}

func (m *marks) note(c column, text string) {
	switch c.field.(type) {
	case *Figure:
		m.noteComma(text)
		m.points = m.points || decimalPoint.MatchString(text)
	case *[]float64: // text to a spreadsheet, so its points show nothing
		for number := range strings.FieldsSeq(text) {
			m.noteComma(number)
		}
	}
}

func (m *marks) noteComma(number string) {
	if m.comma == "" && strings.Contains(number, ",") && decimalComma.MatchString(number) {
		m.comma = number
	}
}

// decimalCommas goes by the numbers or, if none shows its mark, by the separator.
func (s *sheet) decimalCommas() bool {
	return s.marks.comma != "" || (!s.marks.points && s.separator == ';')
}

// refuseAmbiguous refuses a figure such as 5.144, unless the sheet leaves it one reading.
func (s *sheet) refuseAmbiguous(c column, text string) error {
	_, isFigure := c.field.(*Figure)
	settled := s.marks.points && s.marks.comma == ""
	if !isFigure || settled || !eitherWay.MatchString(text) {
		return nil
	}
	hasPoint := strings.Contains(text, ".")
	switch {
	case hasPoint && s.marks.comma != "":
		return fmt.Errorf("%s is %q among decimal commas (%q in line %d), "+
			"where the point may or may not group digits: save the numbers without grouping",
			c.name, text, s.marks.comma, s.marks.commaLine)
	case hasPoint && s.separator == ',', !hasPoint && s.decimalCommas():
		return nil
	}
	return fmt.Errorf("%s is %q, and no other number shows whether that mark is decimal or groups digits: "+
		"save the numbers with four decimals", c.name, text)
}

// mendLoneRound rereads a list of rounds that has a single one. A spreadsheet takes that for a number,
// and may group its digits. The only round's median is the row's, which tells the right reading.
func (r *Row) mendLoneRound(text string) {
	if len(r.RoundMediansUS) > 3 {
		return
	}
	withCommas, _ := parseNumber(text, true)
	withPoints, _ := parseNumber(text, false)
	whole, _ := strconv.ParseFloat(grouped.ReplaceAllStringFunc(text, groupMarks.Replace), 64)
	for _, reading := range []float64{withCommas, withPoints, whole} {
		if math.Abs(reading-r.MedianUS.Value) < r.MedianUS.Value/10 {
			r.RoundMediansUS = []float64{reading}
			return
		}
	}
}
