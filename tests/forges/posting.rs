//! What a review reads of a pull request, and what it leaves there.

use super::mock::{BOTH, Note};
use super::*;

#[test]
fn a_review_reads_the_pull_requests_own_change_and_posts_nothing_unasked() {
    for kind in BOTH {
        let (project, mock) = Project::on(kind, four_findings());
        project.sh("echo 'mine = 1' >>cart.py; echo 'staged = 1' >new.py; git add new.py");
        let checkout = || {
            project
                .shell("git for-each-ref; git status -sb; git diff HEAD; ls .git")
                .success()
                .stdout
        };
        let before = checkout();

        let report = project.review().args(["--format", "json"]).success().json();

        assert_eq!(
            column(&report["coverage"], "file"),
            ["cart.py", "huge.py", "shares.py"]
        );
        assert_eq!(report["findings"].as_array().unwrap().len(), 4);
        let prompt = &project.ann.calls()[0].prompt;
        has(
            prompt,
            &["Add up the cart", "Totals were missing.", DIVIDES],
        );
        assert!(
            !["later = 1", "mine = 1", "staged = 1"]
                .iter()
                .any(|it| prompt.contains(it)),
            "{prompt}"
        );
        assert_eq!((mock.writes(), checkout()), (0, before));
    }
}

#[test]
fn findings_go_on_lines_of_the_diff_and_the_rest_into_the_summary() {
    for kind in BOTH {
        let (project, mock) = Project::on(kind, four_findings());

        project
            .post()
            .args(["--fail-on", "high"])
            .code(3)
            .stdout_has("Skips the first item");

        let (comments, summaries) = (mock.comments(), mock.summaries());
        assert_eq!((comments.len(), summaries.len()), (2, 1), "{comments:#?}");
        let (skips, divides) = (
            comment_with(&comments, "Skips"),
            comment_with(&comments, "Divides"),
        );
        assert_eq!(
            [(&*skips.path, skips.line), (&*divides.path, divides.line)],
            [("cart.py", 18), ("shares.py", 16)]
        );
        has(
            &skips.body,
            &[
                "raised by ann",
                "```suggestion",
                "\n    for item in items:\n```",
            ],
        );
        has(
            &summaries[0],
            &[
                "Stores nothing",
                "The rate is a percentage",
                "3 files reviewed",
            ],
        );
        assert_eq!(mock.writes(), if kind == Kind::GitHub { 1 } else { 3 });
    }
}

#[test]
#[ignore = "slow; run scripts/test.sh"]
fn a_fresh_runner_reviews_only_the_new_push_and_marks_what_it_fixed() {
    for (kind, is_workflow) in [
        (Kind::GitHub, true),
        (Kind::GitHub, false),
        (Kind::GitLab, false),
    ] {
        let (project, mock) = Project::on(kind, four_findings());
        mock.state().is_workflow = is_workflow;
        let post = || {
            project
                .post()
                .args(["--format", "json"])
                .current_dir(project.fresh_runner("../forge.git"))
                .success()
                .json()
        };
        post();
        let writes = mock.writes();

        assert_eq!(post()["findings"].as_array().unwrap().len(), 4);
        assert_eq!((project.ann.calls().len(), mock.writes()), (1, writes));

        project.write("../author/cart.py", cart("for item in items:"));
        project.push("Count the first item");
        let report = post();

        assert_eq!(column(&report["fixed"], "title"), ["Skips the first item"]);
        let calls = project.ann.calls();
        assert!(
            calls.len() == 2 && !calls[1].prompt.contains(DIVIDES),
            "{calls:#?}"
        );
        let (comments, summaries) = (mock.comments(), mock.summaries());
        assert_eq!((comments.len(), summaries.len()), (2, 2), "{comments:#?}");
        let fixed = &comment_with(&comments, "**Fixed**").body;
        assert!(
            fixed.contains("Skips") && !fixed.contains("```suggestion"),
            "{fixed}"
        );
        has(
            summaries[1].split_once("### Still open").unwrap().1,
            &["Divides by zero", "Stores nothing"],
        );
        let resolved = mock
            .state()
            .notes
            .iter()
            .filter(|it| it.is_resolved)
            .count();
        assert_eq!(resolved, usize::from(kind == Kind::GitLab));
    }
}

#[test]
#[ignore = "slow; run scripts/test.sh"]
fn a_force_push_that_moves_the_lines_repeats_no_comment() {
    for kind in BOTH {
        let (project, mock) = Project::on(kind, four_findings());
        project.post().success();
        project.write("../author/cart.py", format!("import os\n\n{}", cart(SKIPS)));
        project.sh("cd ../author; git commit -qa --amend --no-edit");
        project.publish();

        // With `--full`, the seat raises each finding again.
        project
            .post()
            .arg("--full")
            .current_dir(project.fresh_runner("../forge.git"))
            .success()
            .stderr_has("force-pushed");

        let comments = mock.comments();
        assert_eq!(comments.len(), 2, "{comments:#?}");
        assert!(comments.iter().all(|it| !it.body.contains("**Fixed**")));
        assert!(!mock.summaries()[1].contains("It fails on any input"));
    }
}

#[test]
fn a_finding_over_several_lines_or_on_an_unchanged_one_has_a_place_that_the_forge_takes() {
    for kind in BOTH {
        let mut long = finding(
            "The loop is wrong",
            "cart.py",
            &format!("{SKIPS}\n        sum += item"),
        );
        long["fix"] = "for each in items:\n        sum += each".into();
        let (project, mock) = Project::on(
            kind,
            reply([long, finding("No type", "shares.py", "def share(amount):")]),
        );

        project.post().success();

        let comments = mock.comments();
        assert_eq!(comment_with(&comments, "No type").line, 15);
        let opener = if kind == Kind::GitHub {
            "suggestion"
        } else {
            "suggestion:-0+1"
        };
        has(
            &comment_with(&comments, "The loop").body,
            &[&format!(
                "```{opener}\n    for each in items:\n        sum += each\n```"
            )],
        );
    }
}

#[test]
fn comments_that_the_forge_refuses_go_into_the_summary() {
    for kind in BOTH {
        let (project, mock) = Project::on(kind, four_findings());
        mock.state().refuses_every_line = true;

        project.post().success();
        project.post().success();

        let summaries = mock.summaries();
        assert_eq!((mock.comments().len(), summaries.len()), (0, 1));
        has(&summaries[0], &["Skips the first item", "Divides by zero"]);
    }
}

#[test]
#[ignore = "slow; run scripts/test.sh"]
fn a_review_that_somebody_else_has_posted_counts_for_nothing() {
    for (kind, is_workflow) in [
        (Kind::GitHub, true),
        (Kind::GitHub, false),
        (Kind::GitLab, false),
    ] {
        let (project, mock) = Project::on(kind, four_findings());
        mock.state().is_workflow = is_workflow;
        project.post().success();
        mock.state()
            .notes
            .iter_mut()
            .for_each(|Note { author, .. }| *author = "stranger".to_owned());

        project
            .post()
            .current_dir(project.fresh_runner("../forge.git"))
            .success();

        assert_eq!((project.ann.calls().len(), mock.comments().len()), (2, 4));
    }
}

#[test]
fn in_ci_the_event_names_the_pull_request_and_commits_that_are_here_are_not_fetched() {
    let (project, mock) = Project::on(Kind::GitHub, four_findings());
    // A workflow checks out the merge, whose lines are not the head's.
    project.sh("sed -i '1i import os' cart.py; git commit -qam Import; git push -q origin main; \
        git fetch -q origin refs/pull/1/head; git checkout -q --detach; git merge -q --no-edit FETCH_HEAD; \
        git remote set-url origin /nowhere");
    project.set_env(
        "GITHUB_EVENT_PATH",
        project.write("../event.json", r#"{"pull_request": {"number": 1}}"#),
    );

    project
        .moot(["review", "--pr", "--post", "--tools", "ann"])
        .success();

    assert_eq!(comment_with(&mock.comments(), "Skips").line, 18);
}

#[test]
fn repeat_reviews_again_and_does_not_post() {
    let (project, mock) = Project::on(Kind::GitHub, four_findings());
    project.post().success();
    mock.state().notes.clear();

    project
        .moot(["repeat"])
        .success()
        .stdout_has("Skips the first item");

    assert_eq!(mock.writes(), 1);
}

#[test]
#[ignore = "needs GitHub's schema; run scripts/test.sh"]
fn what_is_sent_to_github_fits_its_published_schema() {
    require!("check-github-request");
    let (project, mock) = Project::on(Kind::GitHub, four_findings());
    project.post().success();
    project.write("../author/cart.py", cart("for item in items:"));
    project.push("Count the first item");
    project.post().success();

    let check = |request: &Request| {
        let command = project.command(pinned("check-github-request"));
        command
            .args([&request.method, &request.path])
            .stdin(request.body.to_string())
    };
    let mut requests = mock.state().requests.clone();
    requests.sort_by_key(|it| (it.method.clone(), it.path.clone()));
    requests.dedup_by(|a, b| (&a.method, &a.path, &a.body) == (&b.method, &b.path, &b.body));
    assert_eq!(requests.iter().filter(|it| it.method != "GET").count(), 3);
    requests.iter().for_each(|it| _ = check(it).success());
    let mut wrong = requests.pop().unwrap();
    wrong.body["event"] = "REMARK".into();
    check(&wrong).code(1).stderr_has("REMARK");
}

#[test]
#[ignore = "slow; run scripts/test.sh"]
fn a_comment_is_rewritten_when_its_status_changes() {
    for kind in BOTH {
        let (project, mock) = Project::on(kind, four_findings());
        let judge =
            |verdict: &str| json!({"findings": [], "verdicts": [{"id": "F1", "verdict": verdict}]});
        project
            .tool("bob")
            .on("examine", judge("uphold"))
            .on("examine", judge("refute"))
            .on("examine", judge("unsure"))
            .always(reply([]));
        for status in ["confirmed", "disputed", "unexamined"] {
            project
                .moot([
                    "review", "--pr", "1", "--post", "--full", "--tools", "ann,bob",
                ])
                .success();
            has(
                &comment_with(&mock.comments(), "Skips the first item").body,
                &[&format!("{status}: raised by ann")],
            );
        }
    }
}

#[test]
fn a_rerun_posts_nothing_for_a_finding_that_was_upheld() {
    let (project, _mock) = Project::on(BOTH[0], four_findings());
    let upheld = json!({"findings": [], "verdicts": [{"id": "F1", "verdict": "uphold"}]});
    project.tool("bob").on("examine", upheld).always(reply([]));
    for told in ["Posted on pull request 1", "has this review already"] {
        project
            .moot(["review", "--pr", "1", "--post", "--tools", "ann,bob"])
            .success()
            .stderr_has(told);
    }
}
