use super::escape::plain;

/// Rows of equal length as lines for a terminal. No column is padded to more than `widest`.
pub fn aligned(rows: &[impl AsRef<[String]>], widest: usize) -> Vec<String> {
    let length = |cell: &String| cell.chars().count();
    let width = |at| rows.iter().filter_map(|row| row.as_ref().get(at)).map(length).max();
    let widths: Vec<usize> = (0..).map_while(width).map(|width| width.min(widest)).collect();
    let padded = |(cell, width): (&String, &usize)| {
        plain(cell) + &" ".repeat(width.saturating_sub(length(cell)) + 2)
    };
    let line = |row: &[String]| row.iter().zip(&widths).map(padded).collect::<String>();
    rows.iter().map(|row| line(row.as_ref()).trim_end().to_owned()).collect()
}
