package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestContractOfTheShop(t *testing.T) {
	t.Parallel()
	p := copyProject(t, filepath.Join("..", "examples", "shop"), defaultStack(t).vendors["laravel"])
	p.write(".env", strings.Replace(p.read(".env.example"), "APP_KEY=", "APP_KEY="+strings.Repeat("k", 32), 1)+"\nBCRYPT_ROUNDS=4\n")
	inject := func(file, old, fault string, args ...string) *result {
		t.Helper()
		before := p.read(file)
		p.write(file, strings.Replace(before, old, fault, 1))
		defer p.write(file, before)
		return p.probe("failed", append([]string{"contract_check"}, args...)...)
	}

	p.probe("error", "contract_check", "--auth=7").want("failures.0.id", "=", "no_user")
	p.write("probe.yaml", `prepare: Artisan::call('db:seed'); App\Models\Order::factory()->for(App\Models\User::first())->create();`)
	p.probe("failed", "contract_check").wantFailure(`^GET /orders: expected 200, got 401 Unauthenticated\.$`)
	p.env["PROBE_CONTRACT_AUTH"] = "admin@shop.example"
	green := p.probe("passed", "contract_check")
	green.want("value.operations", "=", "6")
	green.want("value.checked", "=", "4")
	green.want("value.skipped.0.reason", "=", "no example for path parameter order")
	p.probe("passed", `return App\Models\ApiToken::count();`).want("value", "=", "0")
	p.probe("error", "contract_check", "--routes=DELETE /tokens").want("failures.0.id", "=", "nothing_checked")
	p.probe("error", "contract_check", "--routes=/order").wantFailure("Did you mean /orders")

	const product = "app/Http/Resources/ProductResource.php"
	r := inject(product, "$this->sku", "null", "--paths="+product)
	r.wantFailure(`^GET /products/\{product\} 200: \$\.data\.sku: expected string, got null$`)
	r.wantFailure(`^GET /products 200: \$\.data\[1\]\.sku: `)
	r.want("value.checked", "=", "2")
	p.probe("passed", "contract_check", "--paths=app/Policies/OrderPolicy.php,"+product).want("value.selection", "=", "all")
	r = inject(product, "'in_stock'", "'stocked'", "--routes=get /api/products/{id}")
	r.wantFailure(`in_stock: is required`)
	r.wantFailure(`stocked: is not in the schema`)
	inject("app/Http/Resources/OrderResource.php", "$this->status", "'new'").wantFailure(`\$\.data\[0\]\.status: expected one of .*, got "new"`)
	inject("app/Http/Controllers/Api/TokenController.php", "201", "intdiv(1, 0)").wantFailure(`^POST /tokens: expected 201, got 500 `)
	p.probe("failed", "get_failures").want("failures.0.detail", "~", `DivisionByZeroError.*TokenController\.php:\d+`)
	inject(product, "return [", "exit(0); return [").want("value.failed", "=", "2")

	p.write("openapi.yaml", strings.NewReplacer("3.1.0", "3.0.3", `type: [number, "null"]`, "type: number, nullable: true").Replace(p.read("openapi.yaml")))
	p.probe("passed", "rerun_failed")
	inject(product, "$this->price", "'12.50'").wantFailure(`\$\.data\.price: expected integer, got string`)
}

func TestContractSendsHeadersAndFormsPastCSRF(t *testing.T) {
	t.Parallel()
	p := emptyProject(t, defaultStack(t).aboutPHP(), "project")
	p.lay("laravel")
	p.write(".env", strings.Replace(p.read(".env"), "APP_ENV=", "APP_ENV=local #", 1))
	p.write("routes/web.php", `<?php Route::post('/echo', fn () => ['said' => request('n').request()->header('X-Tenant.Id'), 'more' => range(1, 5)]);`)
	p.write("probe.yaml", "contract: {limit: 2, headers: {X-Tenant.Id: Acme}}")
	p.write("docs/openapi.json", `{"openapi":"3.1.0","paths":{"/echo":{"post":{"requestBody":{"content":{"application/x-www-form-urlencoded":{"example":{"n":"x"}}}},
		"responses":{"200":{"content":{"application/json":{"schema":{"required":["said"],"properties":{"said":{"const":"xAcme"},"more":{"items":{"minimum":0}}}}}}}}}}}}`)
	p.probe("passed", "contract_check")
	p.write("docs/openapi.json", strings.Replace(p.read("docs/openapi.json"), `"minimum":0`, `"minimum":9`, 1))
	p.probe("failed", "contract_check").want("failures.1.message", "~", `\$\.more\[1\]: .*\(and 3 more\)$`)
}
