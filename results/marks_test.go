package results

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"
)

// sheetOf returns a CSV with a row for each of lines, which hold the cells of the given columns.
func sheetOf(separator rune, columns []string, lines ...[]string) *strings.Reader {
	var out strings.Builder
	w := csv.NewWriter(&out)
	w.Comma = separator
	_ = w.Write(append(strings.Fields("workload variant size params local backend status"), columns...))
	for _, cells := range lines {
		_ = w.Write(append([]string{"a", "b", "1", "", "1", "cuda", "ok"}, cells...))
	}
	w.Flush()
	return strings.NewReader(out.String())
}

func TestAMarkBeforeThreeDigitsIsNeverGuessed(t *testing.T) {
	const refused = 0
	for _, c := range []struct {
		separator      rune
		cell, evidence string
		want           float64
	}{
		{separator: ';', cell: "5.144", evidence: "2,5", want: refused},
		{separator: ';', cell: "5.144", evidence: "5.138,500", want: refused},
		{separator: ';', cell: "5.144", evidence: "7", want: refused},
		{separator: ';', cell: "5.144", evidence: "2.5", want: 5.144},
		{separator: ';', cell: "5,144", evidence: "7", want: 5.144},
		{separator: ';', cell: "5,144", evidence: "1'234.567", want: 5144},
		{separator: ';', cell: "5.144,25", evidence: "7", want: 5144.25},
		{separator: ',', cell: "5.144", evidence: "2,5", want: refused},
		{separator: ',', cell: "5.144", evidence: "1,5E-09", want: refused},
		{separator: ',', cell: "5.144", evidence: "7", want: 5.144},
		{separator: ',', cell: "5,144", evidence: "7", want: refused},
		{separator: ',', cell: "5,144", evidence: "2,5", want: 5.144},
		{separator: ',', cell: "5,144", evidence: "2.5", want: 5144},
		{separator: '\t', cell: "5.144", evidence: "7", want: refused},
		{separator: '\t', cell: "5,144", evidence: "7", want: refused},
	} {
		lines := slices.Repeat([][]string{{c.cell, ""}}, 300)
		lines = append(lines, []string{"1", c.evidence})
		rows, err := Read(sheetOf(c.separator, []string{"median_us", "gb_per_s"}, lines...))
		if c.want == refused && (err == nil || !strings.Contains(err.Error(), `line 2: median_us is "`+c.cell)) {
			t.Errorf("%+v: got %v", c, err)
		}
		if c.want != refused && (err != nil || rows[0].MedianUS != Of(c.want)) {
			t.Errorf("%+v is read otherwise (%v)", c, err)
		}
	}
}

func TestOneDecimalCommaPutsEveryFigureInDoubt(t *testing.T) {
	for _, c := range new(Row).columns() {
		if _, isFigure := c.field.(*Figure); !isFigure || c.name == "median_us" {
			continue
		}
		_, err := Read(sheetOf(';', []string{"median_us", c.name}, []string{"2.5", "5.144"}, []string{"2,5", ""}))
		want := `line 2: ` + c.name + ` is "5.144" among decimal commas ("2,5" in line 3)`
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", c.name, err)
		}
	}
}

func TestRoundsAreReadAsTheirMedianDemands(t *testing.T) {
	for cells, want := range map[[2]string][]float64{
		{"5,1440", "5.144 5.152"}:       {5.144, 5.152},
		{"5,1440", "5,144 5,152"}:       {5.144, 5.152},
		{"5,1440", "5.144"}:             {5.144},
		{"5144,0", "5.144"}:             {5144},
		{"5144.0", "5,144"}:             {5144},
		{"5144,5", "5\u00a0144,5"}:      {5144.5},
		{"5144.5", "5,144.500"}:         {5144.5},
		{"100,0", "100 100"}:            {100, 100},
		{"5148,0", "5.144 5.152"}:       nil,
		{"5,1480", "5.144,00 5.152,00"}: nil,
	} {
		rows, err := Read(sheetOf(';', []string{"median_us", "round_medians_us"}, cells[:]))
		if (err != nil) != (want == nil) || (err == nil && !slices.Equal(rows[0].RoundMediansUS, want)) {
			t.Errorf("%q: got %+v, %v", cells, rows, err)
		}
	}
}
