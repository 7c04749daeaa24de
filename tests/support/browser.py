"""Headless Chromium."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.servers import program


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=quiet)


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


def run_beside_it(coroutine):
    """`asyncio.run` for a module that uses the browser, whose event loop occupies the main thread."""
    with ThreadPoolExecutor() as thread:
        return thread.submit(asyncio.run, coroutine).result()
