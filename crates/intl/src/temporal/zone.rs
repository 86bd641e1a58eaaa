//! Named time zones for `temporal_rs`, with the rules that `Date` uses: `jiff`'s.

use std::borrow::Cow;
use std::sync::{LazyLock, OnceLock};

use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone as Rules};
use temporal_rs::provider::{
    CandidateEpochNanoseconds, EpochNanosecondsAndOffset, GapEntryOffsets, TimeZoneId, TimeZoneProvider,
    TransitionDirection, UtcOffsetSeconds,
};
use temporal_rs::unix_time::EpochNanoseconds;
use timezone_provider::provider::{IsoDateTime, NormalizedId, TimeZoneNormalizer};
use timezone_provider::{CompiledNormalizer, SINGLETON_IANA_NORMALIZER, TimeZoneProviderError};

type Result<T> = std::result::Result<T, TimeZoneProviderError>;

const NANOSECONDS: i128 = 1_000_000_000;
/// The seconds in 400 years, after which the calendar repeats, and with it every rule that has no last year.
const ERA: i64 = 146_097 * 86_400;
/// By then every zone follows its last rule.
const SETTLED: i64 = 2 * ERA;

pub struct Zones;

fn rules(id: TimeZoneId) -> Result<&'static Rules> {
    static LOADED: LazyLock<Vec<OnceLock<Option<Rules>>>> =
        LazyLock::new(|| vec![OnceLock::new(); SINGLETON_IANA_NORMALIZER.normalized_identifiers.len()]);
    let load = |id: NormalizedId| Rules::get(CompiledNormalizer.identifier(id).ok()?).ok();
    // Some systems leave out the old names.
    let load = || load(CompiledNormalizer.canonicalized(id.normalized).ok()?).or_else(|| load(id.normalized));
    let rules = LOADED.get(id.normalized.0).and_then(|slot| slot.get_or_init(load).as_ref());
    rules.ok_or(TimeZoneProviderError::Range("Unknown time zone identifier"))
}

/// A second within the years that `jiff` can name in which the same rules hold, and how much later the real one is.
fn timestamp(nanoseconds: i128) -> (Timestamp, i64) {
    let second = nanoseconds.div_euclid(NANOSECONDS) as i64;
    let shift = (second / ERA - 2 * SETTLED / ERA).max(0) * ERA;
    (Timestamp::from_second((second - shift).max(-SETTLED)).unwrap_or_default(), shift)
}

fn seconds(offset: Offset) -> UtcOffsetSeconds {
    UtcOffsetSeconds(offset.seconds().into())
}

/// The nearest change of offset, not counting one at that very time.
fn transition(rules: &Rules, nanoseconds: i128, direction: TransitionDirection) -> Option<EpochNanoseconds> {
    let changes_offset = |at: &Timestamp| {
        Timestamp::from_second(at.as_second() - 1).is_ok_and(|before| rules.to_offset(before) != rules.to_offset(*at))
    };
    let is_next = direction == TransitionDirection::Next;
    let (from, shift) = timestamp(if is_next { nanoseconds } else { nanoseconds + NANOSECONDS - 1 });
    let found = if is_next {
        rules.following(from).map(|it| it.timestamp()).find(changes_offset)
    } else {
        rules.preceding(from).map(|it| it.timestamp()).find(changes_offset)
    };
    let second = found?.as_second();
    Some(EpochNanoseconds::from_seconds(if second < SETTLED { second } else { second + shift }))
}

impl TimeZoneProvider for Zones {
    fn get(&self, name: &[u8]) -> Result<TimeZoneId> {
        let id = TimeZoneId { normalized: CompiledNormalizer.normalized(name)?, ..TimeZoneId::default() };
        rules(id).map(|_| id)
    }

    fn identifier(&self, id: TimeZoneId) -> Result<Cow<'_, str>> {
        CompiledNormalizer.identifier(id.normalized).map(Cow::Borrowed)
    }

    fn canonicalized(&self, id: TimeZoneId) -> Result<TimeZoneId> {
        Ok(TimeZoneId { normalized: CompiledNormalizer.canonicalized(id.normalized)?, ..id })
    }

    fn candidate_nanoseconds_for_local_epoch_nanoseconds(
        &self,
        id: TimeZoneId,
        local: IsoDateTime,
    ) -> Result<CandidateEpochNanoseconds> {
        let (rules, local) = (rules(id)?, local.as_nanoseconds().0);
        let candidate = |offset: Offset| EpochNanosecondsAndOffset {
            ns: EpochNanoseconds(local - i128::from(offset.seconds()) * NANOSECONDS),
            offset: seconds(offset),
        };
        Ok(match rules.to_ambiguous_timestamp(Offset::UTC.to_datetime(timestamp(local).0)).offset() {
            AmbiguousOffset::Unambiguous { offset } => CandidateEpochNanoseconds::One(candidate(offset)),
            AmbiguousOffset::Fold { before, after } => CandidateEpochNanoseconds::Two([before, after].map(candidate)),
            AmbiguousOffset::Gap { before, after } => CandidateEpochNanoseconds::Zero(GapEntryOffsets {
                offset_before: seconds(before),
                offset_after: seconds(after),
                transition_epoch: transition(rules, candidate(after).ns.0, TransitionDirection::Next)
                    .unwrap_or(candidate(before).ns),
            }),
        })
    }

    fn transition_nanoseconds_for_utc_epoch_nanoseconds(&self, id: TimeZoneId, at: i128) -> Result<UtcOffsetSeconds> {
        Ok(seconds(rules(id)?.to_offset(timestamp(at).0)))
    }

    fn get_time_zone_transition(
        &self,
        id: TimeZoneId,
        from: i128,
        direction: TransitionDirection,
    ) -> Result<Option<EpochNanoseconds>> {
        Ok(transition(rules(id)?, from, direction))
    }
}
