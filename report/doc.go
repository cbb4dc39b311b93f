// Package report turns rows into what people read: terminal tables, a page, plots and exports.
//
// Rows are first sorted into groups, each of the devices that were compared under one setting. A group
// has a side for each API's view of a card, the baseline first, and a line for each workload, variant,
// size and problem. A line holds each side's best row. [WriteSummary], [WriteSuite] and [NewPage]
// show those lines; [WriteWide] and [WriteBenchmarks] export every case.
//
// The package goes by what rows declare, such as their baselines and traits. It takes any number
// of APIs, whether or not the program has registered their backends.
package report
