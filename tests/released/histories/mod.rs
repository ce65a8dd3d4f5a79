//! Histories that earlier builds wrote open whole.
//!
//! Each story has two halves. The closure that it gives to [`Origin::left`] is what a user did with
//! the earlier build, and the rest is what they do with this one.

/// Makes a test for each build that may have written the history, from each `fn story(Origin)`.
macro_rules! stories {
    ($($story:ident),+ $(,)?) => {$(
        mod $story {
            stories!(@test $story, by_ce4833e, Some("ce4833e"));
            stories!(@test $story, by_2552d7a, Some("2552d7a"));
            stories!(@test $story, by_this_build, None, #[ignore = "slow; run scripts/test.sh"]);
        }
    )+};
    (@test $story:ident, $test:ident, $release:expr $(, #[$attribute:meta])?) => {
        #[test]
        $(#[$attribute])?
        fn $test() {
            super::$story(super::Origin { story: stringify!($story), release: $release });
        }
    };
}

mod analysis;
mod archive;
mod editor;
mod execution;
mod planning;
mod records;
mod repeat;
mod replies;
mod scene;
mod writing;

use moot_test_support::cart::*;
use moot_test_support::*;

use self::archive::Archive;
use self::replies::*;
use self::scene::Scene;

/// Where a story's history comes from.
#[derive(Clone, Copy)]
struct Origin {
    story: &'static str,
    /// `None` for the binary under test.
    release: Option<&'static str>,
}

impl Origin {
    /// A new scene with what `earlier` left behind. For a release, that is read from its fixture.
    fn left(self, earlier: impl FnOnce(&Scene)) -> Scene {
        let archive = match self.release {
            Some(release) => Archive::read(&crate::fixtures(release), self.story),
            None => {
                let scene = Scene::new();
                let before = scene.snapshot();
                earlier(&scene);
                Archive::of(&scene, &before)
            }
        };
        if let Some(folder) = crate::recording().filter(|_| self.release.is_none()) {
            archive.write(&folder, self.story);
        }
        let scene = Scene::new();
        archive.unpack(&scene);
        scene
    }
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
