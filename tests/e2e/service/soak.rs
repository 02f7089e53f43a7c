//! Pull requests and pushes at random, while the service is killed at random.
//!
//! `PROOFMARK_SOAK="200 100 1"` sets the pull requests (a multiple of 5), the kills and the seed.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::Value;

use super::rig::*;
use crate::harness::{Forge, Pull, Repo, wait_for, wait_until};
use crate::support::scripted_model::{Answer, Call, Question};

const SHORT_RUN: &str = "10 8 1";
/// They work side by side, each in a repository of their own.
const AUTHORS: usize = 5;

/// What a pull request has been through.
struct Story {
    pull: Pull,
    heads: Vec<String>,
    /// Every file has one mistake until it is mended, and none is made twice.
    is_faulty: BTreeMap<String, bool>,
}

impl Story {
    fn begin(repo: &Repo, rng: &mut Rng, name: &str) -> Self {
        let files: Vec<_> =
            (0..rng.usize(1..4)).map(|n| new_file(&format!("{name}_{n}"), rng)).collect();
        let borrowed: Vec<_> = files.iter().map(|(path, code)| (&**path, &**code)).collect();
        let pull = repo.propose(name, &borrowed);
        let heads = vec![repo.clone.git(&["rev-parse", "HEAD"])];
        Self { pull, heads, is_faulty: files.into_iter().map(|(path, _)| (path, true)).collect() }
    }

    fn push(&mut self, repo: &Repo, rng: &mut Rng, name: &str) {
        let branch = self.pull.branch.as_str();
        repo.clone.git(&["switch", "-q", branch]);
        let path = rng.choice(self.is_faulty.keys()).unwrap().clone();
        self.heads.push(match rng.u8(..5) {
            0 => {
                self.is_faulty.insert(path.clone(), false);
                repo.commit(branch, "Mend", &[(&path, &mended(name))])
            }
            1 => {
                let code = std::fs::read_to_string(repo.clone.dir().join(&path)).unwrap();
                repo.commit(branch, "Move", &[(&path, &format!("{name} = 1\n{code}"))])
            }
            2 => {
                repo.clone.git(&["commit", "-q", "--amend", "--allow-empty", "-m", name]);
                repo.push(branch)
            }
            _ => {
                let (path, code) = new_file(name, rng);
                self.is_faulty.insert(path.clone(), true);
                repo.commit(branch, "Add", &[(&path, &code)])
            }
        });
    }
}

/// With a mistake for the checks, or one for the model.
fn new_file(name: &str, rng: &mut Rng) -> (String, String) {
    (
        format!("{name}.py"),
        if rng.bool() {
            faulty(name)
        } else {
            MEAN.replace("total", name).replace("mean", &format!("mean_{name}"))
        },
    )
}

#[derive(Debug, Default, PartialEq, Eq)]
struct Damage {
    lost: Vec<String>,
    repeated: Vec<String>,
    pending: Vec<String>,
}

impl Damage {
    /// Gives the number of reviews and of comments.
    fn add(&mut self, rig: &Rig, story: &Story) -> (usize, usize) {
        let Story { pull, heads, is_faulty, .. } = story;
        let rows = rig.bot.list(&pull.route("/reviews"));
        let comments: Vec<_> = rows.iter().flat_map(|review| pull.comments(review)).collect();
        let count = |posts: &[Value], field, value: &str| {
            posts.iter().filter(|post| post[field] == value).count()
        };
        for (path, &is_faulty) in is_faulty {
            let open =
                comments.iter().filter(|it| it["path"] == **path && !visible(it).contains('✓'));
            if open.count().min(1) != usize::from(is_faulty) {
                self.lost.push(format!("{} {path}", pull.url));
            }
            if count(&comments, "path", path) > 1 {
                self.repeated.push(format!("{} {path}", pull.url));
            }
        }
        for head in heads {
            if count(&rows, "commit_id", head) > 1 {
                self.repeated.push(format!("{} {head}", pull.url));
            }
            match status(pull, head) {
                Some((state, _)) if state == "success" => {}
                Some((state, _)) if state == "pending" => {
                    self.pending.push(format!("{} {head}", pull.url))
                }
                // It was replaced before the service saw it.
                None if Some(head) != heads.last() => {}
                other => self.lost.push(format!("{} {head} {other:?}", pull.url)),
            }
        }
        if rows.is_empty() {
            self.lost.push(pull.url.clone());
        }
        if count(&rows, "state", "PENDING") > 0 {
            self.pending.push(pull.url.clone());
        }
        (rows.len(), comments.len())
    }
}

/// One author's work in one repository: as many pushes as pull requests, in a random order.
fn write_stories(repo: &Repo, pulls: usize, mut rng: Rng, done: &AtomicUsize) -> Vec<Story> {
    let mut stories: Vec<Story> = Vec::new();
    for left in (1..=2 * pulls).rev() {
        let name = format!("item{left}");
        if stories.is_empty() || rng.usize(..left) < pulls - stories.len() {
            stories.push(Story::begin(repo, &mut rng, &name));
        } else {
            let recent = rng.usize(stories.len().saturating_sub(2)..stories.len());
            stories[recent].push(repo, &mut rng, &name);
        }
        done.fetch_add(1, Ordering::Relaxed);
    }
    stories
}

fn kill_and_restart(rig: &mut Rig, rng: &mut Rng) {
    let posts = || rig.proxy.count("POST", "/reviews");
    // Half of the kills aim at the moment when a review is on its way.
    let (aims, before, start) = (rng.bool(), posts(), Instant::now());
    while aims && posts() == before && start.elapsed().as_secs() < 5 {
        std::thread::sleep(Duration::from_millis(20));
    }
    std::thread::sleep(Duration::from_millis(rng.u64(..if aims { 150 } else { 1500 })));
    rig.kill();
    std::thread::sleep(Duration::from_millis(rng.u64(..600)));
    rig.serve();
}

#[test]
fn nothing_is_lost_repeated_or_left_pending() {
    let size = std::env::var("PROOFMARK_SOAK").unwrap_or_else(|_| SHORT_RUN.to_owned());
    let size: Vec<usize> = size.split(' ').map(|number| number.parse().unwrap()).collect();
    let [pulls, kills, seed] = size[..] else { panic!("PROOFMARK_SOAK is not three numbers") };
    let mut rig = Rig::stopped(Forge::shared(), Settings::server("catch_up_seconds = 15"));
    rig.model.script(divisions_are_bugs);
    let repos: Vec<_> = (0..AUTHORS).map(|_| rig.another_repo()).collect();
    repos.iter().for_each(|repo| rig.switch_on(repo));
    rig.serve();

    let (mut rng, start, done) =
        (Rng::with_seed(seed as u64), Instant::now(), &AtomicUsize::new(0));
    let stories: Vec<Story> = std::thread::scope(|scope| {
        let authors = repos.iter().map(|repo| {
            let rng = rng.fork();
            scope.spawn(move || write_stories(repo, pulls / AUTHORS, rng, done))
        });
        let authors: Vec<_> = authors.collect();
        for kill in 0..kills {
            wait_until("its turn", || done.load(Ordering::Relaxed) >= kill * 2 * pulls / kills);
            kill_and_restart(&mut rig, &mut rng);
        }
        authors.into_iter().flat_map(|author| author.join().unwrap()).collect()
    });
    // On a busy machine a long queue is left. All is well as long as it shrinks.
    let mut left = u64::MAX;
    while left > 0 {
        left = wait_for("progress", || Some(rig.health("unfinished")).filter(|&now| now < left));
    }
    stories
        .iter()
        .for_each(|story| drop(story.pull.wait_for_final_status(story.heads.last().unwrap())));
    rig.wait_until_idle();

    let (mut damage, mut posted) = (Damage::default(), (0, 0));
    for story in &stories {
        let (reviews, comments) = damage.add(&rig, story);
        posted = (posted.0 + reviews, posted.1 + comments);
    }
    let seconds = start.elapsed().as_secs();
    let (reviews, comments) = posted;
    eprintln!(
        "{pulls} pull requests, as many pushes, {kills} kills: {reviews} reviews, {comments} comments, {seconds} s"
    );
    assert_eq!(damage, Damage::default());
}

fn divisions_are_bugs(call: &Call) -> Option<Answer> {
    let start = call.prompt.find("return item")?;
    let line = call.prompt[start..].lines().next()?;
    match call.question {
        Question::Gate | Question::SecondLook => Some(Answer::Yes(0.9)),
        Question::Locate => Some(Answer::bug(line, PROBLEM)),
        _ => None,
    }
}
