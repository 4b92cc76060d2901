"""Routes, events and settings in the answers of the tools."""

import json

import pytest

from support.project import Project
from synapses.editor.card import card_for
from synapses.editor.symbols import Spot, mention_at
from synapses.model.errors import UserError
from synapses.project.caller import Caller
from synapses.workspace.context import ContextArguments, get_context
from synapses.workspace.impact import ImpactArguments, get_impact
from synapses.workspace.search import SearchArguments, search

SHOP = {
    "api/manage.py": "",
    "api/urls.py": """
        from django.contrib.auth.decorators import login_required
        from django.urls import path
        from views import Stock, order, thanks

        urlpatterns = [
            path("api/orders/<int:id>/pay", login_required(order)),
            path("api/stock", Stock.as_view()),
            path("thanks", thanks, name="thanks"),
        ]
    """,
    "api/views.py": """
        from django.shortcuts import redirect
        from django.views.decorators.http import require_POST
        from rest_framework.generics import ListAPIView
        from jobs import charge

        @require_POST
        def order(request, id):
            charge.delay(id)
            return redirect("thanks")

        def thanks(request): ...

        def on_the_shelf(): ...

        class Stock(ListAPIView):
            def get_queryset(self):
                return on_the_shelf()
    """,
    "api/jobs.py": """
        import os
        from celery import shared_task
        from django.db import models

        class Order(models.Model): ...

        def gateway():
            return os.environ["GATEWAY_URL"]

        @shared_task
        def charge(id):
            gateway()
    """,
    "api/tests.py": """
        from django.test import TestCase

        class Paying(TestCase):
            def test_pays(self):
                self.client.post("/api/orders/1/pay")
    """,
    "web/package.json": "{}",
    "web/api.ts": "export const pay = (id: number) => fetch(`/api/orders/${id}/pay`, { method: 'POST' })\n",
    "web/Checkout.tsx": "import { pay } from './api'\nexport function Checkout() { pay(1) }\n",
    "web/old.html": '<form action="{{ order.url }}/pay">\n',
}


@pytest.fixture
def shop(project):
    return project.write(SHOP)


def context(project, target, **more):
    return get_context(project.workspace, Caller("test"), ContextArguments(target, **more))


def impact(project, target):
    return get_impact(project.workspace, Caller("test"), ImpactArguments(target))


@pytest.mark.parametrize(
    "target",
    [
        "POST /api/orders/{id}/pay",
        "post /api/orders/:order/pay/",
        "/api/orders/7/pay?now=1",
        "https://shop.example.com/api/orders/7/pay",
        "api/urls.py::POST /api/orders/{id}/pay",
    ],
)
def test_a_route_has_its_handler_guards_senders_and_tests(shop, target):
    answer = context(shop, target)
    for wanted in ("charge.delay(id)", "`login_required`", "`web/api.ts`", "`Checkout`:2", "Paying.test_pays"):
        assert wanted in answer.markdown
    assert "Other lines with `/pay`, which lead to no route: `web/old.html` 1" in answer.markdown
    assert [handler["name"] for handler in answer.data["handlers"]] == ["order"]


def test_a_url_that_nothing_serves_gets_the_nearest_routes(shop):
    with pytest.raises(UserError, match=r"(?s)No route was found for.*POST /api/orders/\{id\}/pay"):
        context(shop, "GET /api/orders/7/pay")


def test_a_url_does_not_take_a_catch_all_route_while_another_fits_its_end(project):
    routes = "app.get('*', function page() {})\nexpress.Router().get('/albums/:id', function album() {})\n"
    project.write({"a.js": f"const express = require('express')\nconst app = express()\n{routes}"})
    assert "function page" in context(project, "GET /about").markdown
    with pytest.raises(UserError, match=r"GET /albums/\{id\}"):
        context(project, "GET /api/albums/7")


def test_an_impact_ends_at_jobs_and_routes(shop):
    answer = impact(shop, "gateway")
    assert "Routes that it can affect (1): `POST /api/orders/{id}/pay`" in answer.markdown
    assert "Jobs and events that it can affect (1): `charge`" in answer.markdown
    assert [test["name"] for test in answer.data["tests"]] == ["test_pays"]


def test_a_link_to_a_page_does_not_pass_its_impact_on(shop):
    data = impact(shop, "thanks").data
    assert ([one["name"] for one in data["entry_points"]], data["tests"]) == (["ANY /thanks"], [])


def test_a_hook_of_a_librarys_view_may_affect_its_routes(shop):
    assert (
        "Routes possibly, through a library or a callback (1): `GET /api/stock`"
        in impact(shop, "on_the_shelf").markdown
    )


def test_settings_and_events_are_targets(shop):
    assert "`gateway`:8" in context(shop, "GATEWAY_URL").markdown
    assert context(shop, "charge").data["target"]["kind"] == "function"
    assert [sender["name"] for sender in context(shop, "event:charge").data["senders"]] == ["order"]


def test_a_path_leads_from_a_button_through_the_route_and_the_job(shop):
    hops = context(shop, "Checkout", to="gateway").data["hops"]
    names = ["Checkout", "pay", "POST /api/orders/{id}/pay", "order", "charge", "charge", "gateway"]
    assert [hop["name"] for hop in hops] == names


def test_the_map_opens_with_the_application(shop):
    opening = context(shop, "", mode="map").markdown.split("\n## ")[1]
    for wanted in ("`api/manage.py`", "Routes (3;", "`Order`:5", "`charge`:10", "`web/` → `api/` ×1"):
        assert wanted in opening


def test_a_handler_written_in_place_belongs_to_its_route(project):
    project.write({"a.js": "const app = require('express')()\nfunction load() {}\napp.get('/a', () => load())\n"})
    assert [one["name"] for one in impact(project, "load").data["proven"]] == ["GET /a"]
    assert "() => load()" in context(project, "GET /a").markdown


def test_a_large_back_end_is_split_in_the_map(project):
    front = {f"web/part{n % 25}/f{n}.ts": f"export const f{n} = 1\n" for n in range(100)}
    front["web/main.ts"] = "".join(f"import {{ f{n} }} from './part{n % 25}/f{n}'\n" for n in range(100))
    back = {f"api/{('orders', 'users')[n % 2]}/m{n}.js": "" for n in range(70)}
    project.write(front | back | {"api/orders/routes.js": "require('express')().get('/orders', () => {})\n"})
    assert {"api/orders/", "api/users/"} <= {one["name"] for one in context(project, "", mode="map").data["packages"]}


def test_a_settings_value_is_in_no_answer(shop):
    shop.write({"compose.yaml": "services:\n  api:\n    environment:\n      - GATEWAY_URL=hunter2\n"})
    answers = [context(shop, "GATEWAY_URL"), impact(shop, "GATEWAY_URL")]
    assert "## Set by: 1 site\n- `compose.yaml` line 4" in answers[0].markdown
    assert "hunter2" not in repr([(answer.markdown, answer.data) for answer in answers])


def test_search_finds_a_route_even_while_its_prefix_is_being_edited(shop):
    def found():
        return search(shop.workspace, Caller("test"), SearchArguments("api stock route")).markdown

    assert "GET /api/stock" in found()
    shop.workspace.index.set_buffer("api/urls.py", (shop.root / "api/urls.py").read_text().replace("api/", "v2/"))
    assert "GET /api/stock" not in found()


def test_a_request_reaches_a_route_of_a_linked_project(project, tmp_path):
    billing = Project(tmp_path / "billing").write({"a.js": "require('express')().post('/bills', function bill() {})\n"})
    project.write({"pay.js": "export const pay = () => fetch('/bills', { method: 'POST' })\n"})
    project.workspace.linked_folders = [billing.root]
    answer = context(project, "POST /bills")
    assert (answer.data["target"]["file"], answer.data["senders"][0]["name"]) == ("@billing/a.js", "pay")


def test_a_hover_on_a_request_shows_its_route(shop):
    with shop.workspace.reading() as graph:
        mention = mention_at(graph, Spot("web/api.ts", 1, SHOP["web/api.ts"].index("fetch"), 0))
        assert mention.node.name == "POST /api/orders/{id}/pay"
        assert all(card_for(shop.workspace, graph, node).groups for node in graph.wired_nodes)


def test_a_rule_sees_a_request_only_if_it_names_the_kind(shop):
    def violations(**more):
        ban = {"from_file_pattern": "web/**", "to_file_pattern": "api/**"} | more
        shop.write({"synapses.json": json.dumps({"rules": [{"id": "apart", "forbidden_edge": ban}]})})
        return shop.run("check").stdout.count("web/api.ts:1")

    assert (violations(to_name_pattern="*"), violations(edge_type="SENDS")) == (0, 1)


def test_a_banned_call_in_a_handler_written_in_place_is_reported_once(project):
    ban = {"to_name_pattern": "drop", "edge_type": "CALLS"}
    project.write({"synapses.json": json.dumps({"rules": [{"id": "keep", "forbidden_edge": ban}]})})
    project.write({"a.js": "function drop() {}\nrequire('express')().get('/a', () => drop())\n"})
    assert project.run("check").stdout.count("a.js:2") == 1


def test_handlers_written_side_by_side_keep_their_own_calls(project):
    files = {
        "server.js": """
            const { Server } = require("socket.io");
            function stop() {}
            function forget() {}
            new Server().on("connection", (socket) => {
                socket.on("pause", () => stop());
                socket.on("logout", () => forget());
            });
        """,
        "page.js": 'export const leave = (socket) => socket.emit("pause") && socket.emit("logout");',
    }
    project.write(files)
    assert [one["name"] for one in impact(project, "stop").data["entry_points"]] == ["pause"]
    assert "Handled in place" in context(project, "event:pause").markdown


def test_a_callback_only_possibly_affects_all_who_call_its_interface(project):
    files = {
        "Places.java": """
            import jakarta.ws.rs.GET;
            import jakarta.ws.rs.Path;

            interface Callback { void done(); }

            @Path("places")
            class Places {
                void look(Callback callback) { if (callback != null) callback.done(); }
                void alert() {}

                @GET @Path("plain")
                public void plain() { look(null); }

                @GET @Path("loud")
                public void loud() { look(new Callback() { public void done() { alert(); } }); }
            }
        """
    }
    project.write(files)
    answer = impact(project, "alert").markdown
    assert "Routes that it can affect (1): `GET /places/loud`" in answer
    assert "or a callback (1): `GET /places/plain`" in answer


def test_a_models_callback_only_possibly_affects_all_who_name_the_model(project):
    files = {
        "config/routes.rb": "Rails.application.routes.draw do\n  resources :notes, only: [:index, :update]\nend\n",
        "app/models/note.rb": """
            class Note < ActiveRecord::Base
              after_create :announce

              def announce; end
            end
        """,
        "app/controllers/notes_controller.rb": """
            class NotesController < ApplicationController
              def index = Note.all

              def update = Note.find_by_id(1).announce
            end
        """,
    }
    project.write(files)
    answer = impact(project, "Note.announce").markdown
    assert "Routes that it can affect (2): `PATCH /notes/{id}`, `PUT /notes/{id}`" in answer
    assert "or a callback (1): `GET /notes`" in answer
