package pipeline

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// shellArgs returns the arguments with which /bin/sh runs a step's script.
func shellArgs(script string, umask, openFiles int) []string {
	strict, hasPipe := strictScript(script)
	launch := fmt.Sprintf("umask %03o; ", umask)
	if openFiles > 0 {
		launch += fmt.Sprintf("ulimit -Sn %d; ", openFiles)
	}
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
	var overlooked, negated, testedPipes []*syntax.Stmt
	operands, conditions := map[*syntax.Stmt]bool{}, map[*syntax.Stmt]bool{}
	noteCondition := func(stmts []*syntax.Stmt) {
		testedPipes = append(testedPipes, pipesIn(stmts...)...)
		for _, stmt := range stmts {
			syntax.Walk(stmt, func(node syntax.Node) bool {
				inner, isStmt := node.(*syntax.Stmt)
				if isStmt {
					conditions[inner] = true
				}
				return true
			})
		}
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			operands[node.X], operands[node.Y] = true, true
			hasPipe = hasPipe || node.Op == syntax.Pipe
		case *syntax.IfClause:
			noteCondition(node.Cond)
		case *syntax.WhileClause:
			noteCondition(node.Cond)
		case *syntax.Stmt:
			if node.Negated && !conditions[node] {
				negated = append(negated, node)
				testedPipes = append(testedPipes, pipesIn(programsOf(node)...)...)
			}
			if !operands[node] && !node.Background && (node.Negated || joinedBy(node, syntax.AndStmt) || joinedBy(node, syntax.OrStmt)) {
				overlooked = append(overlooked, node)
			}
		}
		return true
	})
	// Under pipefail, `if git diff | grep -q bad` would be false when grep finds it and git gets SIGPIPE.
	for _, pipe := range testedPipes {
		pipe.Cmd = &syntax.Subshell{Stmts: []*syntax.Stmt{simpleCommand("set +o pipefail"), {Cmd: pipe.Cmd}}}
	}
	for _, stmt := range negated {
		negateUnlessMissing(stmt)
	}
	// The status stays the same, but now comes from a plain command at the end of the list, which `set -e` heeds.
	for _, stmt := range overlooked {
		first := *stmt
		*stmt = syntax.Stmt{Position: first.Position, Cmd: &syntax.BinaryCmd{Op: syntax.OrStmt, X: &first, Y: simpleCommand("probe_fail $?")}}
	}

	var text strings.Builder
	text.WriteString(`probe_fail() { return "$1"; }; probe_missing() { case $1 in 126 | 127) return "$1" ;; esac; }; set -e; `)
	if hasPipe {
		text.WriteString("set -o pipefail; ")
	}
	// A Builder takes any write.
	_ = syntax.NewPrinter().Print(&text, file)
	return text.String(), hasPipe
}

// negateUnlessMissing rewrites `! a | b` to keep the status of a program that could not be run. `!` would make that a pass.
// Any other status of a counts as 0, and that of b is inverted, so pipefail gives the status of the whole.
func negateUnlessMissing(stmt *syntax.Stmt) {
	stmt.Negated = false
	programs := programsOf(stmt)
	for i, program := range programs {
		onSuccess, onFailure := "true", "probe_missing $?"
		if i == len(programs)-1 {
			onSuccess = "false"
		}
		if asksForProgram(program) {
			onFailure = "true"
		}
		test := *program
		test.Background = false
		*program = syntax.Stmt{Position: test.Position, Background: program.Background, Cmd: &syntax.IfClause{
			Cond: []*syntax.Stmt{&test},
			Then: []*syntax.Stmt{simpleCommand(onSuccess)},
			Else: &syntax.IfClause{Then: []*syntax.Stmt{simpleCommand(onFailure)}},
		}}
	}
}

// asksForProgram reports whether the statement only looks a program up. Dash answers "no" with 127.
func asksForProgram(stmt *syntax.Stmt) bool {
	call, isCall := stmt.Cmd.(*syntax.CallExpr)
	if !isCall || len(call.Args) < 2 {
		return false
	}
	name := call.Args[0].Lit()
	return name == "type" || (name == "command" && strings.EqualFold(call.Args[1].Lit(), "-v"))
}

// programsOf returns the members of a pipe, or the statement itself if it is none.
func programsOf(stmt *syntax.Stmt) []*syntax.Stmt {
	if !joinedBy(stmt, syntax.Pipe) {
		return []*syntax.Stmt{stmt}
	}
	pipe := stmt.Cmd.(*syntax.BinaryCmd)
	return append(programsOf(pipe.X), programsOf(pipe.Y)...)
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
