# Verdicts on mutants that survive the tests: real-gap, equivalent or low-value.
# "probe-coord absorb" adds to this file and keeps your edits. To waive a real gap, add "waived_until: YYYY-MM-DD" to it.
version: 1
verdicts:
  - id: m2de64d99f9b7
    file: app/Cart.php
    scope: Cart::isLarge
    change: 9 to 10
    code: 'public function isLarge(int $items): bool { return $items > 9; }'
    verdict: low-value
    judged: 2026-12-29
    rationale: The exact size is a matter of taste.
  - id: m4c206eeb18d2
    file: app/Cart.php
    scope: Cart::isLarge
    change: '> to >='
    code: 'public function isLarge(int $items): bool { return $items > 9; }'
    verdict: real-gap
    judged: 2026-12-29
    rationale: No test has a cart at the boundary.
    suggested_test_intent: A cart of 9 items is not large.
