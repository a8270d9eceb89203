use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, XlsxError};
use serde_json::json;

use crate::{Sample, rows};

fn report() -> Result<Sample, XlsxError> {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().set_name("Cover")?.write(2, 1, "Annual report")?;
    let (plain, padded, day) =
        (Format::new(), Format::new().set_num_format("00000"), Format::new().set_num_format("dd/mm/yy"));
    let sheet = workbook.add_worksheet().set_name("销售")?;
    sheet.merge_range(0, 1, 0, 5, "Sales by region", &plain)?;
    sheet.write_row(2, 1, ["region", "zip", "card", "day", "amount"])?;
    sheet.merge_range(3, 1, 4, 1, "North", &plain)?.write(6, 1, "South")?;
    for (row, zip, date) in [(3, 8123, 1), (4, 10001, 2), (6, 42, 3)] {
        sheet.write_with_format(row, 2, zip, &padded)?.write(row, 3, format!("622202123456789012{date}"))?;
        sheet.write_with_format(row, 4, ExcelDateTime::from_ymd(2024, 2, date)?, &day)?;
    }
    sheet.write(3, 5, 1.234)?.write(4, 5, "2,5")?.write(6, 5, 10)?.write(7, 1, "Total")?.write(7, 5, 13.734)?;
    workbook.add_worksheet().set_name("Staff list")?.write_row_matrix(
        0,
        0,
        [["region", "boss"], ["North", "Ann"], ["South", "Bo"]],
    )?;
    Ok(Sample::new(workbook.save_to_buffer()?))
}

#[test]
fn a_sheet_reads_as_it_is_shown() {
    let answer = report().unwrap().run("query", json!({"sql": "SELECT * FROM data", "sheet": "销售"})).unwrap();
    let expected = "region,zip,card,day,amount\n\
        North,08123,6222021234567890121,2024-02-01,1.234\n\
        North,10001,6222021234567890122,2024-02-02,2.5\n\
        South,00042,6222021234567890123,2024-02-03,10\n";
    assert_eq!(answer, expected);
}

#[test]
fn sheets_join_by_their_names_and_the_answer_says_which_one_is_data() {
    let report = report().unwrap();
    let answer = report.answer("SELECT boss, sum(amount) FROM data JOIN \"Staff list\" USING (region) GROUP BY 1");
    assert_eq!(rows(&answer), [["Ann", "3.734"], ["Bo", "10"]]);
    assert!(answer.contains("sheet \"销售\". The sheets are: Cover, 销售, Staff list"), "{answer}");
    assert!(report.run("profile", json!({"sheet": "None"})).unwrap_err().contains("Its sheets are"));
}
