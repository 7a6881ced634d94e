package e2e

// scriptCommands is what scripts can use beside testscript's own commands.
// File names are relative to the project root. $PROJECT is that root, $SCRATCH a folder outside it, $PHP the binary and $NL a line break.
func scriptCommands() map[string]scriptCommand {
	return map[string]scriptCommand{
		// project [-at=DIR] LAYER...: build the project from layers and the script's files, and enter it.
		"project": {1, (*script).project},
		// export NAME=VALUE...: set variables for later calls. An empty value unsets one.
		"export": {1, (*script).export},
		// write FILE LINE...: create or overwrite a file.
		"write": {2, (*script).write},
		// replace FILE OLD NEW: edit a file.
		"replace": {3, (*script).replace},
		// disguise FILE OLD NEW: edit a file, and keep its size, inode and mtime.
		"disguise": {3, (*script).disguise},
		// multiply FILE COUNT: turn a template into COUNT files, numbered where it says NNN.
		"multiply": {2, (*script).multiply},
		// needs PROGRAM: later calls get typescript, dafny, lean, tlc, alloy, phpstan or pest-tia. Without it the script is skipped, loudly.
		"needs": {1, (*script).needs},
		// next-job: later calls are in CI, on a checkout with new mtimes and with only .probe/cache of the state.
		"next-job": {0, (*script).nextJob},
		// keep-vendor: the script is about to change vendor/ with a command not listed here.
		"keep-vendor": {0, (*script).keepVendor},
		// php ARG..., composer ARG..., git ARG...: run the tool, which must succeed.
		"php":      {1, (*script).php},
		"composer": {1, (*script).composer},
		"git":      {1, (*script).git},

		// plain [-runner=FILE] STATUS [OUTCOME=COUNT...] [ARG...]: run the project's own runner. The counts,
		// of pass, fail, error and skip, prove that the fixture shows what it claims.
		"plain": {1, (*script).plain},
		// agree [ARG...]: run_affected (by default --all) gives the last plain run's verdicts.
		"agree": {0, (*script).agree},
		// probe STATUS ARG...: run probe-coord.
		"probe": {1, (*script).probe},
		// refused ID ARG...: probe-coord answers with this error.
		"refused": {2, (*script).refused},
		// teamcity STATUS ARG...: run probe with --teamcity. Stdout gets a line for each test that an editor would show.
		"teamcity": {1, (*script).teamcity},
		// same-tree: those tests are the ones that the last plain run told with --teamcity.
		"same-tree": {0, (*script).sameTree},
		// shard STATUS ARG...: run probe-runner.
		"shard": {1, (*script).shard},
		// reproduce ID OUTCOME=COUNT...: the command of the last run's failure fails in a shell, with these counts.
		"reproduce": {2, (*script).reproduce},
		// repeat RUN ID: run that failure's `repeat` in a shell. It must fail again.
		"repeat": {2, (*script).repeat},
		// selects FLAG... FILE...: a dry run with the flags selects exactly these test files.
		"selects": {1, (*script).selects},
		// due NAME...: a call with no flags would run exactly these, where NAME stands for tests/NAMETest.php.
		"due": {0, (*script).due},
		// affects FILE OLD NEW NAME...: the edit makes exactly these due. It is then undone.
		"affects": {3, (*script).affects},

		// json PATH OPERATOR OPERAND: compare a part of the last answer; see result.want and result.lookup.
		"json": {3, (*script).json},
		// absent PATH...: the last answer has none of these.
		"absent": {1, (*script).absent},
		// list PATH ITEM...: a list in the last answer has exactly these items, in any order.
		"list": {1, (*script).list},
		// failure PATTERN...: one failure's message matches them all. $ID becomes its id.
		"failure": {1, (*script).failure},
		// remember NAME PATH: keep a part of the last answer in $NAME.
		"remember": {2, (*script).remember},
		// junit FILE NAME=OUTCOME...: Probe's report has exactly these tests. The outcome red is fail or error.
		"junit": {2, (*script).junit},
		// traced LINE...: since the last such check, tests gave exactly these to Tests\Trace::add, in any order.
		"traced": {0, (*script).traced},
		// prepared PIECE CHECK...: the last answer's profile has these counts for the piece, such as used>0 or built=1.
		// The piece must not have given way, unless a check is refused~PATTERN.
		"prepared": {2, (*script).prepared},
		// pids one|several: since the last check of the trace, tests gave that many process ids to Tests\Trace::add.
		"pids": {1, (*script).pids},
		// drivers NAME...: later calls get a PHP that loads only these of pcov and xdebug, both switched off.
		"drivers": {0, (*script).drivers},
		// extensions NAME...: later calls get a PHP that loads these too. If it cannot, the script is skipped, loudly.
		"extensions": {1, (*script).extensions},
		// measure DRIVER: run the project's own runner, which must pass, with pcov or xdebug on.
		"measure": {1, (*script).measure},
		// covers FILE: this Clover report has the lines of the last measure, and the last answer its percentage.
		"covers": {1, (*script).covers},
		// outcomes CHANGE=OUTCOME...: the last survey has exactly these mutants, where CHANGE is as in "+ to -:12".
		"outcomes": {1, (*script).outcomes},
		// no-processes: nothing is running for the project.
		"no-processes": {0, (*script).noProcesses},
	}
}
