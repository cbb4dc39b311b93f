package cdecl

// Scope is the names that are visible at some place.
type Scope struct{}

type declaration struct{}
