<?php

declare(strict_types=1);

namespace Probe\Worker\Snippet;

use Illuminate\Auth\Middleware\Authenticate;
use Illuminate\Container\Container;
use Illuminate\Contracts\Http\Kernel;
use Illuminate\Foundation\Application;
use Illuminate\Http\Request;
use Illuminate\Routing\Route;
use Probe\Worker\Laravel\Routes;
use Probe\Worker\Suite\Paths;
use ReflectionClass;
use Symfony\Component\HttpFoundation\Response;
use Throwable;

/** Sends the requests of contract_check through the booted app, as Laravel's HTTP tests do. */
final class Contract
{
    /**
     * @param  string  $requests  a JSON list
     * @return list<list<string>|null> the files that serve each, or null where no route does
     */
    public static function locate(string $requests): array
    {
        $app = Application::getInstance();
        $app->make(Kernel::class);
        $paths = new Paths($app->basePath());

        return array_map(static function (array $given) use ($app, $paths): ?array {
            $route = self::route(self::request($given));
            if ($route === null) {
                return null;
            }
            $described = Routes::describe($route, $app['router'], $paths);
            $files = [];
            foreach ($described['classes'] as $class) {
                if (class_exists($class)) {
                    $files[] = $paths->relative((string) (new ReflectionClass($class))->getFileName());
                }
            }

            return [...$files, $described['file']];
        }, array_values(json_decode($requests, true)));
    }

    /** @return array<string, mixed> */
    public static function send(string $given, string $user): array
    {
        $app = Application::getInstance();
        // The CSRF middleware steps aside in this environment.
        $app['env'] = 'testing';
        $kernel = $app->make(Kernel::class);
        $request = self::request(json_decode($given, true));
        if ($user !== '') {
            self::logIn($user, self::route($request));
        }

        $response = $kernel->handle($request);
        $body = self::bodyOf($response);
        $kernel->terminate($request, $response);
        $error = $response->exception ?? null;
        $paths = new Paths($app->basePath());

        return [
            'status' => $response->getStatusCode(),
            'type' => (string) $response->headers->get('Content-Type'),
            'body' => base64_encode($body),
            'exception' => $error instanceof Throwable ? mb_scrub($error::class.": {$error->getMessage()} at {$paths->relative($error->getFile())}:{$error->getLine()}") : '',
        ];
    }

    /** @param array<string, mixed> $given */
    private static function request(array $given): Request
    {
        $server = [];
        foreach ($given['headers'] ?? [] as $name => $value) {
            $name = strtoupper(strtr((string) $name, '-', '_'));
            $server[$name === 'CONTENT_TYPE' ? $name : "HTTP_$name"] = $value;
        }
        $app = parse_url((string) Container::getInstance()['config']['app.url']) ?: [];
        $origin = ($app['scheme'] ?? 'http').'://'.($server['HTTP_HOST'] ?? ($app['host'] ?? 'localhost').(isset($app['port']) ? ":{$app['port']}" : ''));
        $request = Request::create($origin.$given['uri'], $given['method'], (array) ($given['form'] ?? []), $given['cookies'] ?? [], [], $server, $given['body'] ?? null);

        // This is what gives a request the fields of its JSON.
        return Request::createFromBase($request);
    }

    private static function route(Request $request): ?Route
    {
        try {
            return Container::getInstance()['router']->getRoutes()->match($request);
        } catch (Throwable) {
            return null;
        }
    }

    /** The user is also given to the guards that the route's `auth:` names, in a group or by its class too. */
    private static function logIn(string $given, ?Route $route): void
    {
        $app = Container::getInstance();
        $provider = $app['auth']->createUserProvider($app['config']["auth.guards.{$app['auth']->getDefaultDriver()}.provider"]);
        $user = str_contains($given, '@') ? $provider?->retrieveByCredentials(['email' => $given]) : $provider?->retrieveById($given);
        if ($user === null) {
            throw new Refusal('no_user', "There is no user $given on the snippets' database, which starts empty. Create one in the `prepare` setting, or pass --database=host.");
        }
        $app['auth']->guard()->setUser($user);
        foreach (array_filter($app['router']->resolveMiddleware($route?->middleware() ?? []), is_string(...)) as $middleware) {
            [$class, $guards] = explode(':', $middleware, 2) + [1 => ''];
            if ($guards !== '' && $guards !== 'sanctum' && is_a($class, Authenticate::class, true)) {
                $app['auth']->guard(explode(',', $guards)[0])->setUser($user);
            }
        }
    }

    private static function bodyOf(Response $response): string
    {
        $body = $response->getContent();
        if ($body !== false) {
            return $body;
        }
        // A streamed response may flush as it goes.
        $body = '';
        ob_start(static function (string $piece) use (&$body): string {
            $body .= $piece;

            return '';
        });
        $response->sendContent();
        ob_end_flush();

        return $body;
    }
}
