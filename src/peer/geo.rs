//! DB-IP's country ranges.

use std::fmt;
use std::io::Read;
use std::net::IpAddr;

use mirage_core::input::{self, Lines, Located};
use mirage_core::text::excerpt;

/// An ISO 3166 code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Country([u8; 2]);

impl fmt::Display for Country {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", char::from(self.0[0]), char::from(self.0[1]))
    }
}

/// Big-endian bytes order as the numbers do, and need no padding.
#[derive(Clone, Copy)]
struct Span<const N: usize> {
    first: [u8; N],
    last: [u8; N],
    country: Country,
}

/// Address ranges, each with its country.
#[derive(Default)]
pub struct Geo {
    v4: Vec<Span<4>>,
    v6: Vec<Span<16>>,
}

impl Geo {
    pub fn load<R: Read>(files: impl IntoIterator<Item = (String, R)>) -> Result<Self, Located> {
        let mut geo = Self::default();
        for (file, source) in files {
            geo.read(source).map_err(|(line, cause)| Located { file, line, cause })?;
        }
        arrange(&mut geo.v4);
        arrange(&mut geo.v6);
        Ok(geo)
    }

    pub fn ranges(&self) -> usize {
        self.v4.len() + self.v6.len()
    }

    pub(super) fn country(&self, address: IpAddr) -> Option<Country> {
        match address {
            IpAddr::V4(address) => find(&self.v4, address.octets()),
            IpAddr::V6(address) => find(&self.v6, address.octets()),
        }
        .filter(|country| &country.0 != b"ZZ")
    }

    fn read(&mut self, source: impl Read) -> Result<(), (usize, String)> {
        let mut lines = Lines::new(input::decode(source).map_err(|error| (1, error.to_string()))?);
        let (before, mut header_seen, mut latest) = (self.ranges(), false, 0);
        while let Some((number, line)) =
            lines.next_line().map_err(|e| (latest + 1, e.to_string()))?
        {
            latest = number;
            let line = line.and_then(|line| str::from_utf8(line).ok());
            let row = fields(line.ok_or((number, "this is not a line of UTF-8 text".into()))?);
            match self.add(row) {
                Ok(()) => {}
                Err(_) if row == [""; 4] || row[0].starts_with('#') => {}
                Err(_) if self.ranges() == before && !header_seen && is_header(row) => {
                    header_seen = true;
                }
                Err(cause) => return Err((number, cause)),
            }
        }
        if self.ranges() == before {
            return Err((1, "the file holds no address ranges".into()));
        }
        Ok(())
    }

    fn add(&mut self, row: Row) -> Result<(), String> {
        let field = |index: usize| row[index].as_bytes();
        let shown = |index: usize| excerpt(row[index], 50);
        let address = |index: usize| {
            row[index].parse().map_err(|_| {
                format!("{:?} is not an IP address; rows are start,end,country", shown(index))
            })
        };
        let (first, last): (IpAddr, IpAddr) = (address(0)?, address(1)?);
        let country = match field(2) {
            &[a, b] if a.is_ascii_alphabetic() && b.is_ascii_alphabetic() => {
                Country([a.to_ascii_uppercase(), b.to_ascii_uppercase()])
            }
            [b'0'..=b'9', ..] | [b'A', b'S', b'0'..=b'9', ..] => {
                return Err(format!("{:?} is no country code; is this the ASN file?", shown(2)));
            }
            _ => return Err(format!("{:?} is not a two-letter country code", shown(2))),
        };
        // The city file's third column is a continent, and AF, AS, NA and SA are countries too.
        if field(3).len() == 2 && field(3).iter().all(u8::is_ascii_uppercase) {
            return Err("there are two codes in this row; is this the city file?".into());
        }
        match (first, last) {
            (IpAddr::V4(a), IpAddr::V4(b)) if a <= b => {
                self.v4.push(Span { first: a.octets(), last: b.octets(), country });
            }
            (IpAddr::V6(a), IpAddr::V6(b)) if a <= b => {
                self.v6.push(Span { first: a.octets(), last: b.octets(), country });
            }
            _ if first.is_ipv4() != last.is_ipv4() => return Err("IPv4 and IPv6 are mixed".into()),
            _ => return Err("the range ends before it starts".into()),
        }
        Ok(())
    }
}

type Row<'a> = [&'a str; 4];

/// No address or code holds a separator or a quote, so a CSV parser would add nothing.
fn fields(line: &str) -> Row<'_> {
    let mut fields = line.split([',', ';', '\t']);
    std::array::from_fn(|_| fields.next().unwrap_or_default().trim_matches([' ', '"']))
}

/// A mistyped range has more digits than a column's name.
fn is_header(row: Row) -> bool {
    row[..2].iter().all(|name| name.matches(char::is_numeric).count() < 2 && !name.contains(':'))
}

/// Sorts the ranges. Where they overlap, the one that starts later, or else ends sooner, wins.
fn arrange<const N: usize>(spans: &mut Vec<Span<N>>) {
    let disjoint = |spans: &[Span<N>]| spans.is_sorted_by(|a, b| a.last < b.first);
    if !disjoint(spans) {
        spans.sort_unstable_by_key(|span| {
            (span.first, std::cmp::Reverse(span.last), span.country.0)
        });
    }
    if disjoint(spans) {
        return;
    }
    // `find` takes the last range that starts at or before an address, so it is enough to restart
    // an outer range wherever an inner one ends.
    let mut open: Vec<Span<N>> = Vec::new();
    for next in std::mem::take(spans).into_iter().map(Some).chain([None]) {
        while let Some(ended) = open.pop_if(|top| next.is_none_or(|next| top.last < next.first)) {
            while open.pop_if(|outer| outer.last <= ended.last).is_some() {}
            spans.extend(open.last().map(|&outer| Span { first: successor(ended.last), ..outer }));
        }
        spans.extend(next);
        open.extend(next);
    }
}

fn successor<const N: usize>(mut address: [u8; N]) -> [u8; N] {
    for byte in address.iter_mut().rev() {
        *byte = byte.wrapping_add(1);
        if *byte != 0 {
            break;
        }
    }
    address
}

fn find<const N: usize>(spans: &[Span<N>], address: [u8; N]) -> Option<Country> {
    let span = spans[..spans.partition_point(|span| span.first <= address)].last()?;
    (address <= span.last).then_some(span.country)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    const CLEAN: &str = "1.0.0.0,1.0.0.255,AU\n1.0.1.0,1.0.1.255,ZZ\n2001:db8::,2001:db8::ff,NA\n";

    fn load(bytes: &[u8]) -> Result<Geo, String> {
        Geo::load([("geo.csv".into(), bytes)]).map_err(|error| error.to_string())
    }

    fn countries(bytes: &[u8], addresses: &[&str]) -> String {
        let geo = load(bytes).unwrap();
        let name = |text: &&str| geo.country(text.parse().unwrap()).map(|c| c.to_string());
        addresses.iter().map(|text| name(text).unwrap_or("--".into())).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn files_as_people_save_them_give_the_clean_result() {
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(CLEAN.as_bytes()).unwrap();
        let texts = [
            CLEAN.into(),
            format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
            format!("ip_start,ip_end,country\n\n{CLEAN},,\n  \n"),
            CLEAN.lines().map(|row| format!("\"{}\"\n", row.replace(',', "\",\""))).collect(),
            CLEAN.lines().rev().collect::<Vec<_>>().join("\n"),
            CLEAN.replace(',', "; ").to_lowercase(),
        ];
        let asked = ["0.255.255.255", "1.0.0.0", "1.0.0.255", "1.0.1.0", "2001:db8::ff", "2002::"];
        for file in texts.map(String::into_bytes).into_iter().chain([gzip.finish().unwrap()]) {
            assert_eq!(countries(&file, &asked), "-- AU AU -- NA --");
        }
    }

    #[test]
    fn an_inner_range_does_not_hide_the_rest_of_an_outer_one() {
        let file = b"1.0.0.0,1.9.0.0,AU\n1.1.0.0,1.1.0.255,NZ\n1.8.0.0,2.0.0.0,FJ\n";
        let asked = ["1.0.5.5", "1.1.0.9", "1.1.1.0", "1.8.0.0", "1.9.9.9", "2.0.0.1"];
        assert_eq!(countries(file, &asked), "AU NZ AU FJ FJ --");
    }

    #[test]
    fn a_bad_file_is_refused_with_its_line_and_cause() {
        for (text, expected) in [
            ("1.0.0.0,1.0.0.255,13335,Example\n", "geo.csv:1: \"13335\" is no country code; is"),
            ("1.0.0.0,1.0.0.255,OC,AU,Queensland\n", "geo.csv:1: there are two codes"),
            ("1.0.0.0,1.0.0.9,AU\n\n1.0.0,1.0.1.9,AU\n", "geo.csv:3: \"1.0.0\" is not an IP"),
            ("1.0.0.0,1.0.0.9,AU\r\n1.0.2.0,1.0.1.9,AU\r\n", "geo.csv:2: the range ends before"),
            ("1.0.0.x,1.0.0.9,AU\n1.0.1.0,1.0.1.9,AU\n", "geo.csv:1: \"1.0.0.x\" is not an IP"),
            ("1.0.0.0,::1,AU", "geo.csv:1: IPv4 and IPv6 are mixed"),
            ("start,end,country\n", "geo.csv:1: the file holds no address ranges"),
        ] {
            let error = load(text.as_bytes()).err().unwrap();
            assert!(error.starts_with(expected), "{error}");
        }
    }
}
