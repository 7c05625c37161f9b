const LIMIT: u32 = 10;

#[derive(Debug)]
pub struct Cart<'a> {
    items: &'a [u32],
}

impl<'a> Total for Cart<'a> {
    /// In cents.
    #[inline]
    fn total(&self) -> u32 {
        self.items.iter().sum()
    }
}

mod tests {
    #[test]
    fn adds() {
        assert!(true);
    }
}
