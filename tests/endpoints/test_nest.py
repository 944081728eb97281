"""NestJS: the parts of a path, the parameters of a handler, pipes and interceptors."""

import pytest

from tests.endpoints.script_servers import exchanges, routes

IMPORTS = """
import { Body, Controller, Get, Module, ParseIntPipe, Post, Query, RequestMethod, Res, SetMetadata,
  ValidationPipe, Version, VERSION_NEUTRAL } from "@nestjs/common";
import { NestFactory, RouterModule } from "@nestjs/core";
import { IsIn, IsOptional, IsString } from "class-validator";
import { createZodDto } from "nestjs-zod";
import { map } from "rxjs";
import { z } from "zod";
"""


def application(code, setup="", module="controllers: [A]"):
    main = f"async function main() {{ const app = await NestFactory.create(Root); {setup} }}"
    return {"a.ts": f"{IMPORTS}{code}\n@Module({{ {module} }}) class Root {{}}\n{main}"}


def test_prefixes_versions_modules_and_inheritance(tmp_path):
    code = """
        class Base { @Get(":id") one() {} @Post() hidden() {} }
        @Controller("a") class A extends Base { hidden() {} @Version(["2", VERSION_NEUTRAL]) @Get() all() {} }
        @Controller({ path: "health", version: VERSION_NEUTRAL })
        class Health { @Get() get() {} @Post() set() {} }
        @Controller("unlisted") class Unlisted { @Get() get() {} }
        @Module({ controllers: [A] }) class Admin {}"""
    setup = """app.setGlobalPrefix("api", { exclude: [{ path: "health", method: RequestMethod.GET }] });
        app.enableVersioning({ defaultVersion: "1" });"""
    module = (
        'controllers: [Health], imports: [Admin, RouterModule.register([{ path: "admin", module: Admin }])]'
    )
    assert routes(tmp_path, application(code, setup, module)) == [
        *("GET /api/admin/a", "GET /api/v1/admin/a/{id}", "GET /api/v2/admin/a", "GET /health"),
        "POST /api/health",
    ]


def test_a_controller_behind_a_decorator_of_the_project(tmp_path):
    code = 'const Admin = (path) => Controller(`admin/${path}`);\n@Admin("a") class A { @Get() all() {} }'
    assert routes(tmp_path, application(code)) == ["GET /admin/a"]


def test_parameters_and_results(tmp_path):
    code = """
        class Made extends createZodDto(z.object({ name: z.string() })) {}
        class Service { async find(): Promise<{ id: string }[]> { return query(); } }
        @Controller() class A {
          constructor(private readonly service: Service) {}
          @Get("keys") keys(@Query("page", ParseIntPipe) page: number, @Query("by") by: "a" | "b") {
            return this.service.find();
          }
          @Post("zod") zod(@Body() made: Made, @Res() res) { res.json({ sent: true }); }
          @Post("loose") loose(@Body() body: any) { return { name: body.name }; }
        }"""
    assert exchanges(tmp_path, application(code)) == {
        "GET /keys": "query {page by?:a|b} gives [{id}]",
        "POST /zod": "json {name} gives {sent}",
        "POST /loose": "json {name?} gives {name}",
    }


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", "json {name kind?:a bare?}"),
        ("{ whitelist: true }", "json {name kind?:a}"),
        ("{ whitelist: true, forbidNonWhitelisted: true }", "json {name kind?:a !}"),
    ],
)
def test_the_validation_pipe(tmp_path, options, expected):
    code = """class Dto { @IsString() name: string; @IsOptional() @IsIn(["a"]) kind?: string; bare?: string }
        @Controller() class A { @Post() add(@Body() dto: Dto) {} }"""
    files = application(code, f"app.useGlobalPipes(new ValidationPipe({options}));")
    assert exchanges(tmp_path, files) == {"POST /": expected}


def test_an_envelope_and_the_handlers_that_opt_out(tmp_path):
    code = """
        const Raw = () => SetMetadata("raw", true);
        class Wrap {
          intercept(context, next) {
            if (this.reflector.get("raw", context.getHandler())) return next.handle();
            return next.handle().pipe(map((data) => ({ data })));
          }
        }
        @Controller()
        class A { @Get("a") a() { return { n: 1 }; } @Raw() @Get("b") b() { return { n: 1 }; } }"""
    files = application(code, "app.useGlobalInterceptors(new Wrap());")
    assert exchanges(tmp_path, files) == {"GET /a": "gives {data:{n}}", "GET /b": "gives {n}"}
