use serde_json::{Value, json};

use crate::{Sample, rows, seeded};

const ALL: &str = "SELECT * FROM data";
const CLEAN: &str =
    "id,city,day,amount\n007,上海,2024-01-31,1234.5\n012,北京,2024-02-01,-20\n100,广州市,2024-12-25,0.25\n";

fn column(cells: &[&str]) -> Sample {
    Sample::new(cells.iter().fold("name;value\n".to_owned(), |text, cell| format!("{text}x;{cell}\n")))
}

#[track_caller]
fn assert_reads(cells: &[&str], expected: &[&str]) {
    assert_eq!(rows(&column(cells).answer("SELECT value FROM data")).concat(), expected);
}

#[test]
fn the_csv_spectrum_files_parse_exactly() {
    let Some(folder) = retinue_testkit::shared("data/csv") else { return };
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = files.filter(|path| path.extension().unwrap() == "csv").collect();
    assert_eq!(files.len(), 11);
    for path in files {
        // These copies have lost the carriage returns that their names and expected rows call for.
        let line_end = if path.to_string_lossy().ends_with("_crlf.csv") { "\r\n" } else { "\n" };
        let result = Sample::new(std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n").replace('\n', line_end))
            .answer(ALL);
        let names: Vec<&str> = result.lines().next().unwrap().split(',').collect();
        let parsed: Value =
            rows(&result).into_iter().map(|row| names.iter().copied().zip(row).collect::<Value>()).collect();
        let expected: Value = serde_json::from_slice(&std::fs::read(path.with_extension("json")).unwrap()).unwrap();
        assert_eq!(parsed, expected, "{}", path.display());
    }
}

#[test]
fn a_file_as_people_save_it_reads_as_the_clean_one() {
    let (header, body) = CLEAN.split_once('\n').unwrap();
    let german =
        "id;city;day;amount\n007;上海;31.01.2024;1.234,50\n012;北京;01.02.2024;-20,00\n100;广州市;25.12.2024;0,25\n";
    let texts = [
        CLEAN.into(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', ", ").replace("上海", "\"上海\""),
        CLEAN.replace('\n', ",\n,,,,\n"),
        german.into(),
        format!("sep=;\nUmsatz, 2024\n\n{german}Summe;;;1.214,75\n"),
        format!("Sales report,,,\nExported:,2025-01-01,,\n,,,\n{CLEAN},,,\nSource: the till,,,\n"),
        format!("Who,,What,\n{header}\n,,,(EUR)\n{body}"),
        format!("# made by a script\n{CLEAN}{header}\n"),
        format!("{header}\n,,-,-\n{body}"),
        format!("Key,Place,When,Money\n{CLEAN}"),
        format!("```csv\n{CLEAN}```\n"),
        format!("{CLEAN}合计,,,1214.75\n"),
        format!("{CLEAN},,,1214.75\n"),
        format!("{header}\nTotal,,,1214.75\n{body}"),
        CLEAN.replace("100,", "Subtotal,,,1214.5\n100,") + "Subtotal,,,0.25\nGrand total,,,1214.75\nAverage,,,404.92\n",
        CLEAN.replace("007", "=\"007\"").replace("1234.5", "\"$1,234.50\"").replace("-20", "($20.00)"),
    ];
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{}", CLEAN.replace(',', "\t")).encode_utf16().flat_map(bytes).collect()
    };
    let encoded = [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), encoding_rs::GBK.encode(CLEAN).0.into_owned()];
    for bytes in texts.map(String::into_bytes).into_iter().chain(encoded) {
        assert_eq!(Sample::new(&bytes).answer(ALL), CLEAN, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn numbers_are_read_in_every_usual_spelling() {
    assert_reads(
        &["1 234,5", "1.234.567", "1,234", "−3", "7-", "(8)", "+9", "１２"],
        &["1234.5", "1234567", "1.234", "-3", "-7", "-8", "9", "12"],
    );
    assert_reads(
        &["1,234", "1,23,456.50", "1'000.5", "1.5E+3", ".5", "n/a", "#DIV/0!"],
        &["1234", "123456.5", "1000.5", "1500", "0.5", "", ""],
    );
    assert_reads(&["¥1,200", "3.5万元", "1.2亿"], &["1200", "35000", "120000000"]);
    assert_reads(&["12,5 %", "7%"], &["0.125", "0.07"]);
    assert_reads(&["3 kg", "4.5kg"], &["3", "4.5"]);
}

#[test]
fn codes_that_look_like_numbers_stay_as_written() {
    for cells in [
        ["007", "7"],
        ["110101199003071234", "110101199003071235"],
        ["+8613800138000", "+4915112345678"],
        ["12E3", "4G"],
        ["$5", "€5"],
        ["5%", "7"],
        ["1.2.10", "NA"],
    ] {
        assert_reads(&cells, &cells);
    }
}

#[test]
fn dates_are_read_in_every_usual_spelling() {
    let spellings = [
        "2024/3/5",
        "2024年3月5日",
        "5-Mar-24",
        "March 5th, 2024",
        "Tue, 5 Mar 2024",
        "05.03.2024",
        "2024-03-05T00:00:00Z",
    ];
    assert_reads(&spellings, &["2024-03-05"; 7]);
    assert_reads(&["3/5/2024 2:07 PM", "3/25/24"], &["2024-03-05 14:07:00", "2024-03-25"]);
    assert_reads(&["3/5/2024", "25/3/2024"], &["2024-05-03", "2024-03-25"]);
    assert_reads(&["Jan 2024", "2024年2月"], &["2024-01", "2024-02"]);
    assert_eq!(
        Sample::new("trade_date,n\n20240305,1\n45356,2\n").answer(ALL),
        "trade_date,n\n2024-03-05,1\n2024-03-05,2\n"
    );
}

#[test]
fn what_could_be_read_in_two_ways_is_never_guessed() {
    let sql = "SELECT value FROM data";
    let (dates, numbers) = (column(&["01/02/2024", "03/04/2024"]), column(&["1.234", "950"]));
    dates.assert_refuses(sql, "01/02/2024 could have the day or the month first. Pass date_order");
    numbers.assert_refuses(sql, "the mark in 1.234 could set off decimals or thousands. Pass decimal");
    assert_eq!(
        dates.run("query", json!({"sql": sql, "date_order": "mdy"})).unwrap(),
        "value\n2024-01-02\n2024-03-04\n"
    );
    assert_eq!(numbers.run("query", json!({"sql": sql, "decimal": ","})).unwrap(), "value\n1234\n950\n");
    assert_eq!(dates.answer("SELECT count(*) n FROM data"), "n\n2\n");
    assert_eq!(rows(&dates.answer(ALL))[0], ["x", "01/02/2024"]);
}

#[test]
fn text_among_numbers_is_never_counted_as_zero() {
    let sample = column(&["10", "about 20", "30"]);
    sample.assert_refuses("SELECT avg(value) FROM data", "'about 20' is text");
    let answer = sample.answer("SELECT avg(value) FROM data WHERE typeof(value) != 'text'");
    assert!(rows(&answer) == [["20"]] && answer.contains("1 cell(s) of text"), "{answer}");
}

#[test]
fn a_company_named_total_is_data_and_a_total_can_be_asked_for() {
    let companies = Sample::new("company,sales\nShell,380\nTotal,210\nTotalEnergies,263\nBP,240\n");
    assert_eq!(rows(&companies.answer("SELECT sum(sales) FROM data")), [["1093"]]);
    for lookalikes in
        ["Doom,2004,60\nTotal War,2004,60\nMean Girls,2004,60\n", "Poor,2024,10\nAverage,2024,10\nGood,2024,10\n"]
    {
        assert_eq!(Sample::new(format!("name,year,n\n{lookalikes}")).answer(ALL), format!("name,year,n\n{lookalikes}"));
    }
    let balance = Sample::new("item,amount\nCash,30\nStock,70\nTotal assets,100\nLoans,40\n");
    assert_eq!(balance.answer("SELECT sum(amount) s FROM data"), "s\n140\n");
    assert_eq!(balance.answer("SELECT amount FROM data WHERE item = 'Total assets'"), "amount\n100\n");
}

#[test]
fn headers_of_every_shape_give_usable_names() {
    for (file, expected) in [
        ("Country,2020,2021\nChad,1,2\nPeru,3,4\n", "Country,2020,2021\nChad,1,2\nPeru,3,4\n"),
        (",a,a\n0,1,2\n1,3,4\n", "column1,a,a_2\n0,1,2\n1,3,4\n"),
        (
            "Region,Q1,,Q2,\n,in,out,in,out\nN,1,2,3,4\nS,5,6,7,8\n",
            "Region,Q1 in,Q1 out,Q2 in,Q2 out\nN,1,2,3,4\nS,5,6,7,8\n",
        ),
        ("Source,ERP\nExported,2024-01-01\n\nname,n\na,1\nb,2\n", "name,n\na,1\nb,2\n"),
        ("name,n\na,pending\nb,2\nc,3\n", "name,n\na,pending\nb,2\nc,3\n\nNote: \"n\" has 1 cell"),
        ("amount\n1,5\n2,25\n", "amount\n1.5\n2.25\n"),
        ("name,city\nAnn,Oslo\nBob,\n", "name,city\nAnn,Oslo\nBob,\n"),
        ("name,n\nAnn,1\n\nBob,2\n\nCy,\n", "name,n\nAnn,1\nBob,2\nCy,\n"),
        ("a,1.5\nb,2\n", "column1,column2\na,1.5\nb,2\n\nNote: sample seems to have no header"),
    ] {
        let answer = Sample::new(file).answer(ALL);
        assert!(answer.starts_with(expected), "{file}gave\n{answer}");
    }
}

#[test]
fn a_broken_file_is_refused_with_its_row_and_cause() {
    Sample::new("name,n\nAnn,1\nSmith, J,2\nBob,3\n").assert_refuses(ALL, "Row 3 has 3 cells under 2 column names");
    Sample::new("name,n\nAnn,1\n\"Bob,2\nCy,3\n").assert_refuses(ALL, "Row 3 opens a quote");
    Sample::new("").assert_refuses(ALL, "empty");
    Sample::new(b"PK\x03\x04 not a zip").assert_refuses(ALL, "damaged");
    let huge = Sample::new("a,b\n");
    std::fs::File::options().write(true).open(&huge.1).unwrap().set_len(2 << 30).unwrap();
    huge.assert_refuses(ALL, "limit of 1 GB");
}

#[test]
fn any_table_that_a_csv_writer_saves_reads_back_the_same() {
    let mut random = seeded();
    let texts = ["plain", "a,b", "a;b", "say \"hi\"", "two\nlines", "中文", "x|y", "tab\there"];
    for _ in 0..150 {
        let mut row = |_| {
            vec![
                random.choice(texts).unwrap().to_owned(),
                random.i32(-999..999).to_string(),
                format!("{}.25", random.u32(..100_000)),
            ]
        };
        let table: Vec<Vec<String>> = (0..8).map(&mut row).collect();
        let mut writer = csv::WriterBuilder::new().delimiter(random.choice(*b",;\t|").unwrap()).from_writer(Vec::new());
        writer.write_record(["what", "count", "price"]).unwrap();
        table.iter().for_each(|row| writer.write_record(row).unwrap());
        assert_eq!(rows(&Sample::new(writer.into_inner().unwrap()).answer(ALL)), table);
    }
}

#[test]
fn no_jumble_of_cells_makes_the_reader_panic() {
    let mut random = seeded();
    let pieces = [
        ",", ",", ";", "\n", "\n", "\"", " ", "1", "0", ".", "-", "/", ":", "Total", "合计", "年", "m2", "%", "(", ")",
        "a", "２", "T", "+", "2024",
    ];
    for _ in 0..1500 {
        let text: String = (0..random.usize(..40)).map(|_| random.choice(pieces).unwrap()).collect();
        let sample = Sample::new(&text);
        // Both read every column, so they must agree on whether the file can be read.
        assert_eq!(
            sample.run("profile", json!({})).is_ok(),
            sample.run("query", json!({"sql": ALL})).is_ok(),
            "{text:?}"
        );
    }
}

#[test]
fn a_profile_says_what_each_column_holds_and_what_was_left_out() {
    let profile = Sample::new(format!("Sales\n{CLEAN}Total,,,1214.75\n")).run("profile", json!({})).unwrap();
    for fact in [
        "3 rows, 4 columns",
        "after row 2",
        "row 6 ('Total')",
        "day,date,0,3,2024-01-31,,,2024-12-25,",
        "amount,number,0,3,-20,0.25,404.91667,1234.5,",
        "007 (1)",
    ] {
        assert!(profile.contains(fact), "{fact}: {profile}");
    }
}

#[test]
fn true_and_false_match_however_the_file_and_the_query_spell_them() {
    let sample = column(&["TRUE", "true", "False"]);
    for test in ["= TRUE", "= 1", "= 'True'", "!= 'false'"] {
        assert_eq!(sample.answer(&format!("SELECT count(*) n FROM data WHERE value {test}")), "n\n2\n", "{test}");
    }
}

#[test]
fn even_a_tiny_gbk_file_is_read_as_chinese() {
    for text in [
        "姓名,分数\n张三,90\n",
        "city,n\n北京,1\n上海,2\n",
        "日期,金额\n2024-01-05,3\n",
        "地区,销售额\n华东,1\n华南,2\n",
    ] {
        assert_eq!(Sample::new(encoding_rs::GBK.encode(text).0).answer(ALL), text);
    }
}

#[test]
fn a_last_row_that_only_begins_like_a_remark_is_data() {
    for (last, count) in [("Notebook", 3), ("注射器", 3), ("Notes: estimates", 2), ("注：估计值", 2)] {
        let stock = Sample::new(format!("name,qty,price\nPen,2,3\nInk,5,6\n{last},,\n"));
        assert_eq!(rows(&stock.answer("SELECT count(*) FROM data")), [[count.to_string()]], "{last}");
    }
}

#[test]
fn rows_for_a_sheet_are_never_guessed_and_dates_too_early_for_one_stay_text() {
    let refusal = Sample::new("Item;Amount\nA;1.200\nB;2.500\nC;300\n").run("rows", json!({"sql": ALL})).unwrap_err();
    assert!(refusal.contains("decimal"), "{refusal}");
    let people = Sample::new("name,born,died\nAl,1890-01-02,1950-03-04\n").run("rows", json!({"sql": ALL})).unwrap();
    assert!(people.starts_with(r#"[["name","born",{"header":"died","format":"date"}]"#), "{people}");
}
