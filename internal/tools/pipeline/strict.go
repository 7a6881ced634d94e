package pipeline

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// shellArgs returns the arguments with which /bin/sh runs a step's script.
func shellArgs(script string, umask int) []string {
	strict, hasPipe := strictScript(script)
	launch := fmt.Sprintf("umask %03o; ", umask)
	if hasPipe {
		// An older dash has no pipefail.
		launch += `(set -o pipefail) 2>/dev/null || exec bash --posix -c "$1" sh; `
	}
	return []string{"-c", launch + `exec /bin/sh -c "$1" sh`, "sh", strict}
}

// strictScript rewrites a step's script so that any command whose failure it does not handle fails it.
//
// `set -e` alone overlooks `! a`, a failing a in `a && b`, and all but the last program of a pipe.
// The script needs a shell with pipefail if hasPipe.
func strictScript(script string) (strict string, hasPipe bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		// The shell will say what is wrong, or knows more than the parser.
		return "set -eo pipefail; " + script, true
	}
	var overlooked, testedPipes []*syntax.Stmt
	operands := map[*syntax.Stmt]bool{}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			operands[node.X], operands[node.Y] = true, true
			hasPipe = hasPipe || node.Op == syntax.Pipe
		case *syntax.IfClause:
			testedPipes = append(testedPipes, pipesIn(node.Cond...)...)
		case *syntax.WhileClause:
			testedPipes = append(testedPipes, pipesIn(node.Cond...)...)
		case *syntax.Stmt:
			if node.Negated {
				testedPipes = append(testedPipes, pipesIn(node)...)
			}
			if !operands[node] && !node.Background && (node.Negated || joinedBy(node, syntax.AndStmt) || joinedBy(node, syntax.OrStmt)) {
				overlooked = append(overlooked, node)
			}
		}
		return true
	})
	// Under pipefail, `! git diff | grep -q bad` would pass when grep finds it and git gets SIGPIPE.
	for _, pipe := range testedPipes {
		pipe.Cmd = &syntax.Subshell{Stmts: []*syntax.Stmt{simpleCommand("set +o pipefail"), {Cmd: pipe.Cmd}}}
	}
	// The status stays the same, but now comes from a plain command at the end of the list, which `set -e` heeds.
	for _, stmt := range overlooked {
		first := *stmt
		*stmt = syntax.Stmt{Position: first.Position, Cmd: &syntax.BinaryCmd{Op: syntax.OrStmt, X: &first, Y: simpleCommand("probe_fail $?")}}
	}

	var text strings.Builder
	text.WriteString(`probe_fail() { return "$1"; }; set -e; `)
	if hasPipe {
		text.WriteString("set -o pipefail; ")
	}
	// A Builder takes any write.
	_ = syntax.NewPrinter().Print(&text, file)
	return text.String(), hasPipe
}

// pipesIn returns the outermost pipes in the statements.
func pipesIn(stmts ...*syntax.Stmt) (pipes []*syntax.Stmt) {
	for _, outer := range stmts {
		syntax.Walk(outer, func(node syntax.Node) bool {
			stmt, isStmt := node.(*syntax.Stmt)
			if isStmt && joinedBy(stmt, syntax.Pipe) {
				pipes = append(pipes, stmt)
				return false
			}
			return true
		})
	}
	return pipes
}

func joinedBy(stmt *syntax.Stmt, operator syntax.BinCmdOperator) bool {
	binary, isBinary := stmt.Cmd.(*syntax.BinaryCmd)
	return isBinary && binary.Op == operator
}

// simpleCommand is printed as it is written.
func simpleCommand(text string) *syntax.Stmt {
	return &syntax.Stmt{Cmd: &syntax.CallExpr{Args: []*syntax.Word{{Parts: []syntax.WordPart{&syntax.Lit{Value: text}}}}}}
}
