use retinue_protocol::Scope;
use serde_json::json;

use crate::studio::Studio;

async fn passes(studio: &Studio, source: &str, to: &str, translation: &'static str) -> bool {
    studio.desk.put("a.txt", source);
    studio.host.translates(move |_| Some(translation.into()));
    studio.call("translate_file", json!({"path": "a.txt", "to": to, "style": translation})).await.is_ok()
}

#[tokio::test]
async fn a_figure_may_change_its_notation() {
    let studio = Studio::new(Scope::Change).await;
    for (source, to, translation) in [
        ("营收 3.2 亿元，增长 12.5%", "en", "Revenue of 320 million yuan, up 12.5%"),
        ("It raised $1.5bn in Q3 2024", "zh", "2024年第三季度融资15亿美元"),
        ("2024年3月5日，3 人获奖", "en", "On March 5, 2024, three people won"),
        ("It costs 1,234.50 and weighs 5 kg", "de", "Es kostet 1.234,50 und wiegt 5 kg"),
        ("12,000 people, 1.5 million visits", "fr", "12\u{202f}000 personnes, 1,5 million de visites"),
        ("Am 31.01.2024 um 17:00 Uhr", "en", "On 31 January 2024 at 5 pm"),
        ("20% off for 25 days, 5 kg", "zh", "二十五天内八折，５千克"),
        ("Version 2.10.1 has 3 parts", "es", "La versión 2.10.1 tiene tres partes"),
        ("１，２００，０００円", "en", "1,200,000 yen"),
        ("On day 19, 2024 was over", "zh", "第 19，2024 年已过"),
        ("In the 1990s", "zh", "在20世纪90年代"),
        ("人口は1億2000万人", "en", "120 million people"),
        ("实有1亿2000万人", "ja", "1億2,000万人"),
        ("실제 5만 명, 경제 3조 원", "en", "Actually 50,000 people, and 3 trillion won"),
        ("제3조", "en", "Article 3"),
        ("營收500百萬元", "en", "Revenue of 500 million"),
        ("2 Billionen Euro", "en", "2 trillion euros"),
        ("用户超过 10 万", "en", "More than 100,000 users"),
    ] {
        assert!(passes(&studio, source, to, translation).await, "{source} → {translation}");
    }
}

#[tokio::test]
async fn a_figure_may_not_change_its_value_or_vanish() {
    let studio = Studio::new(Scope::Change).await;
    for (source, to, translation) in [
        ("营收 3.2 亿元", "en", "Revenue of 3.2 billion yuan"),
        ("It raised 1.5 million", "zh", "融资 1.5 美元"),
        ("Up 12.5% in 2024", "zh", "2024 年增长 15.2%"),
        ("In the 1990s", "zh", "在19世纪90年代"),
        ("3千萬人", "en", "3,000 people"),
        ("2 Billionen Euro", "en", "2 billion euros"),
        ("Due in 30 days", "zh", "到期后支付"),
        ("It has 3 parts", "de", "Es hat 4 Teile"),
        ("It costs 1,234.50", "de", "Es kostet 123.450"),
        ("Order 9007199254", "zh", "订单 9007199255"),
    ] {
        assert!(!passes(&studio, source, to, translation).await, "{source} → {translation}");
    }
}

#[tokio::test]
async fn a_changed_sign_an_added_figure_and_swapped_shares_are_put_to_the_translator() {
    let studio = Studio::new(Scope::Change).await;
    for (source, translation, doubt) in [
        ("The margin was -4.5% in 2024", "2024 年利润率为 4.5%", Some("the sign of 4.5 has changed")),
        ("It was 12 degrees", "气温为 −12 度", Some("the sign of 12 has changed")),
        ("Sales rose by 8%", "销量在 2024 年增长了 8%", Some("its source has no figure 2024")),
        ("Costs rose 3% and sales 8%", "成本上涨 8%，销量上涨 3%", Some("3% and 8% have changed places")),
        ("The margin was -4.5% in March 2024", "2024 年 3 月利润率为-4.5%", None),
        ("From 2020 to 2024", "2020年-2024年", None),
        ("Take 3-5 days, COVID-19 or not, for 10% - 20% off", "无论有无 COVID 19，3 至 5 天减 10% 到 20%", None),
    ] {
        studio.desk.put("a.txt", source);
        studio.host.translates(move |_| Some(translation.into()));
        let order = json!({"path": "a.txt", "to": "zh", "style": translation});
        let result = studio.call("translate_file", order).await.unwrap();
        let found = ["sign of", "no figure", "changed places"].iter().any(|words| result.contains(words));
        assert!(doubt.map_or(!found, |doubt| result.contains(doubt)), "{translation}: {result}");
    }
}
