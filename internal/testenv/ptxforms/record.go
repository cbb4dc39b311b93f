package ptxforms

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/backend"
)

// keptCases is how many answers a record has of an approximate form.
const keptCases = 96

// kept returns the first cases, which are edges, and the last, which are seeded.
func kept[T any](all []T) []T {
	return append(all[:edgeCount:edgeCount], all[len(all)-keptCases+edgeCount:]...)
}

// Record spells a card's answers to the form's inputs in one line:
// a hash of them all, or some of the answers themselves if the form is approximate.
func (f *Form) Record(card []Output) string {
	if f.Approximate() {
		var words []string
		for _, output := range kept(card) {
			words = append(words, strconv.FormatUint(output[0], 16))
		}
		return strings.Join(words, " ")
	}
	var words []uint64
	for i, input := range f.Inputs() {
		output := f.settled(input, card[i])
		words = append(words, output[:]...)
	}
	return Hash(words)
}

// Hash spells the hash of some answers.
func Hash[T backend.Number](answers []T) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(backend.Bytes(answers)))
}

// Check holds the simulator against a record.
func (f *Form) Check(record string) error {
	if !f.Approximate() {
		if got := f.Record(f.Simulate(f.Inputs())); got != record {
			return fmt.Errorf("the hash of the simulator's answers is %s, and of the card's %q", got, record)
		}
		return nil
	}
	var card []Output
	for word := range strings.FieldsSeq(record) {
		bits, err := strconv.ParseUint(word, 16, 64)
		if err != nil {
			return err
		}
		card = append(card, Output{bits})
	}
	if len(card) != keptCases {
		return fmt.Errorf("the record has %d answers of %d", len(card), keptCases)
	}
	if differences := f.Differences(kept(f.Inputs()), card); differences != nil {
		return fmt.Errorf("%d answers differ: %v", len(differences), differences[0])
	}
	return nil
}
