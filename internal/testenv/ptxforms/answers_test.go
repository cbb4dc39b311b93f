package ptxforms

import (
	"os"
	"strings"
	"testing"
)

// readAnswers reads what an H100 answered. `hardware.test -gpu -test.run TestTheSimulator -answers FOLDER` renews it.
func readAnswers(t *testing.T, path string, want int) map[string]string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	answers := map[string]string{}
	for line := range strings.Lines(string(text)) {
		name, record, _ := strings.Cut(strings.TrimSpace(line), "\t")
		answers[name] = record
	}
	if len(answers) != want {
		t.Errorf("%s has %d records, and should have %d", path, len(answers), want)
	}
	return answers
}

func TestTheSimulatorGivesTheCardsAnswerToEveryForm(t *testing.T) {
	forms, err := All()
	if err != nil {
		t.Fatal(err)
	}
	answers := readAnswers(t, "testdata/forms.tsv", len(forms))
	for _, form := range forms {
		if err := form.Check(answers[form.Text]); err != nil {
			t.Errorf("%s: %v", form.Text, err)
		}
	}
}

func TestTheSimulatorSamplesEveryTextureAsTheCardDid(t *testing.T) {
	samplings := Samplings()
	answers := readAnswers(t, "testdata/textures.tsv", len(samplings))
	for _, s := range samplings {
		if Hash(s.Simulate()) != answers[s.Name] {
			t.Errorf("%s differs", s.Name)
		}
	}
}
