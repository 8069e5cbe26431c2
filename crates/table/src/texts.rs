/// Many short strings in one allocation.
#[derive(Debug, Clone, Default)]
pub(crate) struct Texts {
    joined: String,
    ends: Vec<usize>,
}

impl Texts {
    #[inline]
    pub(crate) fn push(&mut self, text: &str) {
        self.joined.push_str(text);
        self.ends.push(self.joined.len());
    }

    pub(crate) fn append(&mut self, other: &Self) -> Result<(), std::collections::TryReserveError> {
        self.joined.try_reserve(other.joined.len())?;
        self.ends.try_reserve(other.len())?;
        let offset = self.joined.len();
        self.joined.push_str(&other.joined);
        self.ends.extend(other.ends.iter().map(|end| offset + end));
        Ok(())
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.joined.len()
    }

    /// The string at `index`, which is empty past the end.
    #[inline]
    pub(crate) fn get(&self, index: usize) -> &str {
        let Some(&end) = self.ends.get(index) else { return "" };
        &self.joined[index.checked_sub(1).map_or(0, |previous| self.ends[previous])..end]
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        self.ends
            .iter()
            .scan(0, |start, &end| Some(&self.joined[std::mem::replace(start, end)..end]))
    }
}

impl<'a> FromIterator<&'a str> for Texts {
    fn from_iter<I: IntoIterator<Item = &'a str>>(items: I) -> Self {
        let mut texts = Self::default();
        items.into_iter().for_each(|item| texts.push(item));
        texts
    }
}
