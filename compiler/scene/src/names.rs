//! Finds the entities that names refer to.

use crate::{Code, Entity, Help, Problem, Stage, closest};
use bloss_bundle::components::Tags;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};

/// Each suggestion looks at every entity, so only this many are made.
const MOST_SUGGESTIONS: u32 = 20;

const MANY_NAMESAKES: usize = 16;

/// The first entity that a path leads to, and how many there are.
type Matches = Option<(u32, usize)>;

/// The entity that one is nested in, and its own name.
type Place<Name> = (Option<u32>, Name);

/// The help for an unknown name that resembles no other.
pub(crate) const NOTHING_LIKE_IT: &str = "name an `[entity]` of the stage";

pub struct Directory<'s> {
    pub(crate) stage: &'s Stage,
    children: OnceCell<HashMap<Place<&'s str>, Vec<u32>>>,
    tagged: OnceCell<BTreeMap<String, Vec<u32>>>,
    /// What [`descend`](Self::descend) found where it went through many namesakes.
    costly: RefCell<HashMap<Place<String>, Matches>>,
    suggestions: Cell<u32>,
}

impl<'s> Directory<'s> {
    pub fn new(stage: &'s Stage) -> Self {
        let (children, tagged, costly, suggestions) = Default::default();
        Self { stage, children, tagged, costly, suggestions }
    }

    fn named<'d>(&'d self, outer: Option<u32>, name: &'d str) -> &'d [u32] {
        let children = self.children.get_or_init(|| {
            let mut children: HashMap<_, Vec<u32>> = HashMap::new();
            // What can be spawned is not there to be named.
            let is_named =
                |(id, entity): &(u32, &Entity)| entity.outer.is_some() || (*id as usize) < self.stage.placed().len();
            for (id, entity) in (0..).zip(&self.stage.entities).filter(is_named) {
                children.entry((entity.outer, self.stage.own_name(id))).or_default().push(id);
            }
            children
        });
        children.get(&(outer, name)).map_or(&[], Vec::as_slice)
    }

    /// The children of any of `outers` that `name` or `name#n` stands for.
    fn step(&self, outers: &[Option<u32>], name: &str) -> Vec<u32> {
        let all = |name| outers.iter().flat_map(move |&outer| self.named(outer, name)).copied();
        let found: Vec<u32> = all(name).collect();
        let numbered = || {
            let (name, occurrence) = name.rsplit_once('#')?;
            all(name).nth(occurrence.parse::<usize>().ok()?.checked_sub(1)?)
        };
        if found.is_empty() { numbered().into_iter().collect() } else { found }
    }

    /// Follows a path down from an entity, or from the top level. A name may itself hold a `/`.
    fn descend(&self, from: Option<u32>, path: &str) -> Matches {
        let key = (from, path.to_owned());
        if let Some(&known) = self.costly.borrow().get(&key) {
            return known;
        }
        let (mut outers, mut rest, mut widest) = (vec![from], path, 0);
        let found = loop {
            let found = self.step(&outers, rest);
            widest = widest.max(found.len()).max(outers.len());
            let Some((first, after)) = rest.split_once('/').filter(|_| found.is_empty() && !outers.is_empty()) else {
                break found.first().map(|&first| (first, found.len()));
            };
            (outers, rest) = (self.step(&outers, first).into_iter().map(Some).collect(), after);
        };
        self.costly.borrow_mut().extend((widest > MANY_NAMESAKES).then_some((key, found)));
        found
    }

    /// Looks among the children of `from`, then among its siblings, and so on out to the top level.
    pub fn find(&self, reference: &str, from: Option<u32>) -> Result<u32, Problem> {
        let mut outwards =
            std::iter::successors(Some(from), |scope| Some(self.stage.entities[(*scope)? as usize].outer));
        let in_own_prefab = || {
            let root = self.stage.outwards(from?).last();
            let root = root.filter(|&root| root as usize >= self.stage.placed().len())?;
            let rest = reference.strip_prefix(&self.stage.entities[root as usize].name)?;
            if rest.is_empty() { Some((root, 1)) } else { self.descend(Some(root), rest.strip_prefix('/')?) }
        };
        match outwards
            .find_map(|scope| scope.is_none().then(in_own_prefab).flatten().or_else(|| self.descend(scope, reference)))
        {
            Some((only, 1)) => Ok(only),
            Some((_, count)) => Err(Problem::new(
                Code::BadReference,
                format!("{count} entities are named `{reference}`"),
                format!("say which, from `{reference}#1` to `{reference}#{count}`"),
            )),
            None => {
                let help = self
                    .closest(reference)
                    .map_or(NOTHING_LIKE_IT.into(), |meant| Help::did_you_mean(reference, meant));
                let message = format!("stage `{}` has no entity `{reference}`", self.stage.name);
                Err(Problem::new(Code::BadReference, message, help))
            }
        }
    }

    fn closest(&self, reference: &str) -> Option<&'s str> {
        if self.suggestions.replace(self.suggestions.get() + 1) >= MOST_SUGGESTIONS {
            return None;
        }
        let (stage, ids) = (self.stage, 0..self.stage.placed().len() as u32);
        let out_of_sight = ids.clone().find(|&id| stage.own_name(id) == reference);
        let names = stage.placed().iter().map(|entity| entity.name.as_str());
        let whole_name = out_of_sight.map(|id| stage.entities[id as usize].name.as_str());
        whole_name.or_else(|| closest(reference, names.chain(ids.map(|id| stage.own_name(id)))))
    }

    /// There is at least one.
    pub(crate) fn tagged(&self, tag: &str) -> Result<&[u32], Problem> {
        let tagged = self.tagged.get_or_init(|| {
            let mut tagged: BTreeMap<String, Vec<u32>> = BTreeMap::new();
            for (id, entity) in (0..).zip(self.stage.placed()) {
                let tags = entity.get::<Tags>().into_iter().flat_map(|tags| tags.names);
                tags.for_each(|tag| tagged.entry(tag).or_default().push(id));
            }
            tagged
        });
        tagged.get(tag).map(Vec::as_slice).ok_or_else(|| {
            let help = match closest(tag, tagged.keys().map(String::as_str)) {
                Some(meant) => Help::correcting(tag, meant, format!("did you mean `@{meant}`?")),
                None => format!("add `tags: {tag};` to an entity").into(),
            };
            Problem::new(Code::BadReference, format!("no entity has the tag `{tag}`"), help)
        })
    }
}
