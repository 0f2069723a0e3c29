import schemathesis
from hypothesis import HealthCheck, given, settings, strategies
from prometheus_client.parser import text_string_to_metric_families
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance


def test_metrics_count_and_hold_nothing_that_a_client_wrote(start):
    service = start()
    service.post("/v1/classify?key=secreto", {"texts": ["secreto", "otro"]})
    service.get("/secreto")
    text = service.get("/metrics").content.decode()
    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert samples["tamiz_requests_total", "/v1/classify", "200"] == 1
    assert samples["tamiz_requests_total", "other", "404"] == 1
    assert samples["tamiz_request_seconds_count", "/v1/classify"] == 1
    assert (samples["tamiz_posts_total",], samples["tamiz_model_calls_total",]) == (2, 1)
    assert samples["tamiz_queued_requests", "short"] == 0
    assert "secreto" not in text


def test_wrong_addresses_and_methods_get_the_same_kind_of_error(service):
    assert service.get("/v2/classify").json["error"]["status"] == "NOT_FOUND"
    answer = service.get("/v1/classify")
    assert (answer.json["error"]["code"], answer.headers["Allow"]) == (405, "POST")


def test_a_client_that_offers_http2_as_javas_does(service):
    offer = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": "AAMA"}
    answer = service.post("/v1/classify", {"text": "hola"}, offer)
    assert answer.json == service.post("/v1/classify", {"text": "hola"}).json


def test_endless_headers_are_cut_off(service):
    with service.connect() as connection:
        connection.send(b"GET /health HTTP/1.1\r\nCookie: " + b"a" * 65_520)
        assert connection.sock.recv(100).startswith(b"HTTP/1.1 400")


def test_the_limit_is_on_the_headers_and_not_the_body_that_comes_with_them(service):
    assert service.get("/health", {"Cookie": "a" * 70_000}).status == 400
    assert service.post("/v1/classify", {"text": "a" * 70_000, "mode": "fast"}).status == 200


def test_generated_requests_get_documented_answers(service):
    schema = schemathesis.openapi.from_dict(service.get("/openapi.json").json)
    operations = [found.ok() for found in schema.get_all_operations()]
    # Each upload starts a process, which is too slow to repeat here.
    cases = [
        operation.as_strategy(generation_mode=mode)
        for operation in operations
        if operation.method == "post" and operation.path != "/v1/files"
        for mode in schemathesis.GenerationMode
    ]

    @given(strategies.one_of(cases))
    @settings(
        max_examples=100, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
    )
    def check(case):
        checks = [not_a_server_error, response_schema_conformance]
        case.call_and_validate(base_url=service.url, checks=checks)

    check()
