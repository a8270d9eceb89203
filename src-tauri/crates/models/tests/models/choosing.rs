//! Which model is used, by what route, and at what price.

use retinue_models::{Environment, Gateway, Keys, http, presets, tokens};
use retinue_protocol::{
    FailureCode,
    message::Message,
    metering::Usage,
    providers::{ModelFacts, ModelSettings},
    settings::BudgetSettings,
};
use retinue_testkit::{Script, ScriptedModel};

use crate::support::*;

fn unconfigured() -> Gateway {
    Gateway::with(Keys::in_memory(), Environment::default(), QUICK)
}

#[test]
fn a_role_gets_its_setting_then_its_own_model_then_the_default() {
    let gateway = unconfigured();
    assert_eq!(gateway.model("assistant").unwrap_err().code, FailureCode::NoModel);
    let roles = [("reviewer".to_owned(), choice("glm", "set"))].into();
    gateway.configure(&ModelSettings { default: Some(choice("kimi", "default")), roles, ..Default::default() });
    let own = choice("qwen", "own");
    let name = |who, own| gateway.model_for(who, own).unwrap().info().name.clone();
    assert_eq!(
        [name("reviewer", Some(&own)), name("writer", Some(&own)), name("writer", None)],
        ["set", "own", "default"]
    );
    assert!(gateway.choose(&choice("nobody", "m")).unwrap_err().message.contains("\"nobody\" has no address"));
}

#[tokio::test]
async fn the_environment_overrides_every_setting_however_its_address_is_typed() {
    let server = ScriptedModel::start(|_| ok("anthropic")).await;
    let url = server.url();
    let bare = url.trim_start_matches("http://").trim_end_matches("/v1");
    for address in [&*url, &format!("{url}/"), &format!(" {url}/messages"), bare] {
        let environment = Environment {
            base_url: Some(address.into()),
            model: Some("from-env".into()),
            api_key: Some(KEY.into()),
            api: Some("Messages".into()),
        };
        let gateway = Gateway::with(Keys::in_memory(), environment.clone(), QUICK);
        gateway.configure(&ModelSettings {
            roles: [("writer".to_owned(), choice("nobody", "m"))].into(),
            ..Default::default()
        });
        gateway.model("writer").unwrap().call(request(vec![]), Box::new(|_| {})).await.result.unwrap();
        let seen = server.requests().pop().unwrap();
        assert_eq!((&*seen.path, seen.model(), &*seen.headers["x-api-key"]), ("/v1/messages", "from-env", KEY));

        let misspelt =
            Gateway::with(Keys::in_memory(), Environment { api: Some("mesages".into()), ..environment }, QUICK);
        assert!(misspelt.model("writer").unwrap_err().message.contains("RETINUE_API"));
    }
}

#[test]
fn every_suggested_model_has_a_price_and_a_full_team_fits_the_default_budgets() {
    let budget = BudgetSettings::default();
    let first = request(vec![Message::user("word ".repeat(2_000))]);
    let suggested =
        presets().into_iter().flat_map(|preset| preset.models.into_iter().map(move |model| choice(&preset.id, &model)));
    for choice in suggested.chain([choice("openai", "gpt-5.5-pro"), choice("anthropic", "claude-fable-5")]) {
        let model = unconfigured().choose(&choice).unwrap();
        let cost = model.worst_case(&first);
        let usd = cost.usd.unwrap_or_else(|| panic!("{choice:?} has no price"));
        assert!(usd * 9.0 < budget.daily_usd && usd * 2.0 < budget.ticket_usd, "{choice:?} reserves {usd}");

        let (input, output) = (first.estimated_tokens(), model.info().max_output_tokens);
        assert!(output >= 4_096 && cost.tokens == input + output);
        for cache_write in [0, input] {
            assert!(
                model.info().price.as_ref().unwrap().of(&Usage { input, output, cache_read: 0, cache_write }) <= usd
            );
        }
    }
}

#[test]
fn prices_follow_caches_tiers_spellings_and_the_seller() {
    let usd = |provider, model, usage| {
        let price = unconfigured().choose(&choice(provider, model)).unwrap().info().price.clone();
        price.map(|price| (price.of(&usage) * 1e6).round() as u64)
    };
    let mixed = Usage { input: 1_000, output: 100, cache_read: 600, cache_write: 300 };
    let opus = Some(100 * 4 + 120 + 300 * 5 + 100 * 20);
    assert_eq!(usd("anthropic", "claude-opus-5-5-20261001", mixed), opus);
    assert_eq!(usd("openrouter", "anthropic/Claude-Opus-5.5", mixed), opus);
    assert_eq!(usd("openai", "gpt-6.2-sol", Usage { input: 300_000, output: 10, ..Usage::default() }), Some(1_200_150));
    assert_eq!(usd("anthropic", "claude-opus-5-9", mixed), None);
    assert_eq!(usd("qwen", "deepseek-v4-pro", mixed), None);
    assert_eq!(usd("ollama", "glm-4.7", mixed), Some(0));
    assert_eq!(usd("ollama", "glm-4.7:cloud", mixed), None);
}

#[tokio::test]
async fn settings_correct_the_table_and_a_reported_cost_beats_both() {
    let script = |seen: &retinue_testkit::Seen| {
        let reply = Script::say("ok").usage(1_000_000, 500_000);
        if seen.index == 2 { reply.cost(0.25) } else { reply }
    };
    let mut bench = Bench::new("custom", script).await;
    assert_eq!(bench.ask().await.usd, None);
    let facts =
        ModelFacts { input_usd: Some(1.0), output_usd: Some(4.0), context_tokens: Some(16_000), ..Default::default() };
    bench.settings.facts.insert("some-model".into(), facts.clone());
    bench.gateway.configure(&bench.settings);
    assert_eq!([bench.ask().await.usd, bench.ask().await.usd], [Some(3.0), Some(0.25)]);
    assert_eq!(bench.last().body["max_tokens"], 4_000);

    bench.settings.facts.insert("some-model".into(), ModelFacts { input_usd: Some(-1.0), ..facts });
    bench.gateway.configure(&bench.settings);
    assert!(bench.gateway.model("assistant").unwrap_err().message.contains("a price must be zero or more"));
}

#[test]
fn a_chinese_character_counts_as_a_token() {
    assert_eq!(tokens::of_text("短视频应用出海"), 7);
    assert_eq!(tokens::of_text("short video apps"), 4);
}

#[tokio::test]
async fn a_proxy_carries_remote_calls_and_never_loopback_ones() {
    let proxy = ScriptedModel::start(|_| Script::say("by proxy")).await;
    let address = proxy.url().replace("/v1", "");
    let mut bench = Bench::new("custom", |_| Script::say("direct")).await;
    bench.settings.proxy = Some(address.clone());
    bench.gateway.configure(&bench.settings);
    assert_eq!(bench.ask().await.result.unwrap().said.text, "direct");
    let client = http::builder(Some(&address)).unwrap().build().unwrap();
    for url in [bench.server.url(), bench.server.url().replace("127.0.0.1", "localhost")] {
        client.get(url).send().await.unwrap();
    }
    assert!(proxy.requests().is_empty());

    // A reserved name, which only the proxy can answer for.
    bench.settings.providers.get_mut("custom").unwrap().base_url = Some("http://model.invalid/v1".into());
    bench.gateway.configure(&bench.settings);
    assert_eq!(bench.ask().await.result.unwrap().said.text, "by proxy");
    assert_eq!(proxy.requests()[0].path, "http://model.invalid/v1/chat/completions");
    assert!(!http::builder(Some("http://me:hunter22@[")).unwrap_err().message.contains("hunter22"));
}

#[tokio::test]
async fn a_providers_models_are_listed_and_one_that_it_lacks_says_so() {
    let bench = Bench::new("gemini", |seen| match &*seen.path {
        "/v1/models" => Script::status(200, r#"{"data":[{"id":"models/b"},{"id":"a"}]}"#),
        _ if seen.model() == "a" => Script::say("OK"),
        _ => Script::status(404, "{}"),
    })
    .await;
    assert_eq!(bench.gateway.list_models("gemini").await.unwrap(), ["a", "b"]);
    let call = |model| bench.gateway.choose(&choice("gemini", model)).unwrap().call(request(vec![]), Box::new(|_| {}));
    assert_eq!(call("a").await.result.unwrap().said.text, "OK");
    assert_eq!(call("c").await.result.unwrap_err().code, FailureCode::NoModel);
}
