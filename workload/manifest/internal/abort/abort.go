// Package abort carries an error out of deeply nested code, such as a decoder
// or a compiled expression, whose every call would otherwise have to check for one.
package abort

import "fmt"

type failure struct{ error }

// Fail abandons the work that [Try] started.
func Fail(format string, args ...any) { panic(failure{error: fmt.Errorf(format, args...)}) }

// Try runs work, and returns the error with which it failed.
func Try(work func()) (err error) {
	defer func() {
		if r := recover(); r != nil {
			f, ok := r.(failure)
			if !ok {
				panic(r)
			}
			err = f.error
		}
	}()
	work()
	return nil
}
