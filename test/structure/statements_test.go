package structure

import (
	"go/ast"
	"go/parser"
	"go/token"
	"testing"
)

// hidesEffect reports whether the header of an if or a switch has a statement that is not a declaration.
func hidesEffect(node ast.Node) bool {
	var header ast.Stmt
	switch node := node.(type) {
	case *ast.IfStmt:
		header = node.Init
	case *ast.SwitchStmt:
		header = node.Init
	case *ast.TypeSwitchStmt:
		header = node.Init
	}
	if assignment, ok := header.(*ast.AssignStmt); ok {
		return assignment.Tok != token.DEFINE
	}
	return header != nil
}

// hasElseAfterReturn also sees "else if", which the linter lets pass.
func hasElseAfterReturn(node ast.Node) bool {
	statement, ok := node.(*ast.IfStmt)
	if !ok || statement.Else == nil || len(statement.Body.List) == 0 {
		return false
	}
	body := statement.Body.List
	_, returns := body[len(body)-1].(*ast.ReturnStmt)
	return returns
}

func find(file *ast.File, matches func(ast.Node) bool) []token.Pos {
	var found []token.Pos
	for node := range ast.Preorder(file) {
		if matches(node) {
			found = append(found, node.Pos())
		}
	}
	return found
}

func forbid(t *testing.T, matches func(ast.Node) bool, advice string) {
	t.Helper()
	positions, files := parseModule(t)
	for _, file := range files {
		for _, pos := range find(file.syntax, matches) {
			t.Errorf("%s: %s", positions.Position(pos), advice)
		}
	}
}

func TestNoHeaderHidesAnEffect(t *testing.T) {
	forbid(t, hidesEffect, "give the statement in this header a line of its own")
}

func TestNoElseFollowsAReturn(t *testing.T) {
	forbid(t, hasElseAfterReturn, "this if returns, so drop its else")
}

func TestTheRulesTellGoodStatementsFromBad(t *testing.T) {
	for _, test := range []struct {
		statement               string
		effect, elseAfterReturn bool
	}{
		{statement: "if x {}"},
		{statement: "if err := f(); err != nil { return }"},
		{statement: "switch v := x.(type) {}"},
		{statement: "for i = 0; i < n; i++ {}"},
		{statement: "if x { f() } else { return }"},
		{statement: "if x = f(); x {}", effect: true},
		{statement: "if n += 2; x {}", effect: true},
		{statement: "if n++; x {}", effect: true},
		{statement: "if x {} else if f(); y {}", effect: true},
		{statement: "switch x = f(); {}", effect: true},
		{statement: "switch f(); x.(type) {}", effect: true},
		{statement: "if x { return } else if y {}", elseAfterReturn: true},
	} {
		file, err := parser.ParseFile(token.NewFileSet(), "", "package p; func _() { "+test.statement+" }", 0)
		if err != nil {
			t.Fatal(err)
		}
		if got := find(file, hidesEffect) != nil; got != test.effect {
			t.Errorf("%s: hides an effect: got %v", test.statement, got)
		}
		if got := find(file, hasElseAfterReturn) != nil; got != test.elseAfterReturn {
			t.Errorf("%s: has an else after a return: got %v", test.statement, got)
		}
	}
}
