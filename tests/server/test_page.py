import re

import pytest
from playwright.sync_api import expect

import tamiz

expect.set_options(timeout=120_000)  # these tests are not of speed

DROP = """([name, content]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([content], name));
  document.getElementById("drop").dispatchEvent(
    new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""
# As on a busy machine, so that a step which forgets to wait fails every time.
LATE_ANSWERS = """{
  const prompt = fetch;
  fetch = (...asked) => new Promise((go) => setTimeout(go, 200)).then(() => prompt(...asked));
}"""


@pytest.fixture
def visit(browser):
    """Opens a service's page. The test fails if it asks any other site for anything."""
    contexts, faults = [], []

    def visit(service, path="/", **options):
        def only_the_service(route):
            if route.request.url.startswith(f"{service.url}/"):
                return route.continue_()
            faults.append(route.request.url)
            return route.abort()

        contexts.append(browser.new_context(**{"locale": "es-MX"} | options))
        page = contexts[-1].new_page()
        page.add_init_script(LATE_ANSWERS)
        page.route("**/*", only_the_service)
        page.on("pageerror", faults.append)
        page.goto(service.url + path)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


def test_scores_and_marked_words_follow_the_typing(service, visit):
    page, text = visit(service), "😂😂 <img src=x> eres un pendejo"
    page.locator("#post").click()  # waits for the box to appear, which typing does not
    page.locator("#post").press_sequentially(text)
    [row] = tamiz.load().predict([text]).to_dicts()
    expect(page.locator("#marked")).to_have_text(text)
    expect(page.locator("#marked mark").last).to_have_text("pendejo")
    expect(page.locator("#marked img")).to_have_count(0)
    expect(page.locator("#scores li").first).to_contain_text(f"{row['toxic_score']:.0%}")
    expect(page.locator("#verdict")).to_contain_text("agresión")
    page.get_by_role("button", name="English").click()
    expect(page.locator("#verdict")).to_contain_text("aggressive")
    page.locator("#post").fill("")
    expect(page.locator("#reading")).to_be_hidden()
    page.locator("#post").fill("Hola")
    page.locator("#model").select_option("fake-news")
    expect(page.locator("#verdict")).to_contain_text("at least")
    expect(page.locator("#notice")).to_contain_text("No facts are checked")


def test_a_dropped_file_comes_back_with_its_report(service, visit):
    page = visit(service, locale="en-GB", viewport={"width": 360, "height": 700})
    expect(page.locator("#drop")).to_be_visible()
    page.evaluate(DROP, ["Año <b>1.CSV", "n,dijo\n1,Qué idiota\n2,Buenos días\n"])
    expect(page.locator("#file-error")).to_contain_text("Choose the column")
    page.get_by_label("Text column").select_option("dijo")
    page.get_by_role("button", name="Classify again").click()
    expect(page.locator("#file-status")).to_have_text("Año <b>1.CSV · rows: 2")
    for link, ending, holds in (
        ("#classified", "classified.csv", r"n,dijo,toxic_pred.*\s+1,Qué idiota,true"),
        ("#report", "report.html", r'<html lang="en"'),
    ):
        with page.expect_download() as download:
            page.locator(link).click()
        assert download.value.suggested_filename.endswith(ending)
        assert re.search(holds, download.value.path().read_text("utf-8"))
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_it_asks_for_the_key(start, visit, own_model):
    page = visit(start(own_model, key="k1", public_url="https://foro.example/t"), "/t/")
    page.locator("#key").fill("ñ")
    page.locator("#key").press("Enter")
    expect(page.locator("#service-error")).to_have_text("La clave no es correcta.")
    page.locator("#key").fill("k1")
    page.locator("#key").press("Enter")
    page.locator("#post").fill("compra la oferta gratis")
    expect(page.locator("#verdict")).to_contain_text("Se detectó")


def test_the_api_documentation_works_offline(service, visit):
    page = visit(service, "/docs")
    expect(page.get_by_text("/v1/classify").first).to_be_visible()
