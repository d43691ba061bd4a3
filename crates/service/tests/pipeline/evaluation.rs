//! Scoring a question set.

use std::num::NonZeroUsize;

use askql_service::Service;
use askql_service::eval::{
    self, Evaluation, Graded, Progress, Question, Report, Verdict, run_evaluation,
};
use askql_testbed::{Database, SHOP_SQL};

use crate::harness::{PLAIN, serve};
use crate::scripted::{FAULT, scripted};

fn questions(csv: &str) -> Vec<Question> {
    eval::read_questions(&format!("question|sql|difficulty|ambiguous|evidence\n{csv}")).unwrap()
}

fn one_at_a_time(questions: &[Question]) -> Evaluation<'_> {
    Evaluation { questions, predictions: None, concurrency: NonZeroUsize::MIN, restart: false }
}

async fn evaluate(service: &Service, questions: &[Question]) -> Vec<Graded> {
    run_evaluation(service, one_at_a_time(questions), |_| {}).await.unwrap()
}

fn shop() -> Database {
    let database = Database::sqlite();
    database.execute(SHOP_SQL);
    database
}

#[tokio::test]
async fn right_wrong_and_rejected_answers_are_told_apart() {
    let database = shop();
    let service = serve(&database.url(), PLAIN);
    let set = questions(
        "Exact?|SELECT count(*) FROM orders|easy
         Renamed?|SELECT count(*) FROM orders|easy
         Broken gold?|SELECT nothing FROM orders|easy
         Wrong?|SELECT count(*) FROM orders o JOIN order_items i ON i.order_id = o.id JOIN products p ON p.id = i.product_id|hard
         Asked back?|SELECT 1|hard
         Vague?||hard|true
         Vague but answered?|SELECT 1|hard|true",
    );
    let count = "SELECT count(*) FROM orders";
    let replies = [
        count,
        "SELECT count(*) AS n FROM orders",
        count,
        "AMBIGUOUS: So?",
        "AMBIGUOUS: So?",
        "SELECT 1",
    ];
    let results = evaluate(&scripted(&service, &replies).0, &set).await;

    use Verdict::{Correct, LeftOut, Rejected, Wrong};
    let verdicts: Vec<_> = results.iter().map(|graded| graded.verdict).collect();
    assert_eq!(verdicts, [Correct, Correct, LeftOut, Wrong, Rejected, Correct, Wrong]);
    let report = Report::new(&results).unwrap();
    assert_eq!(
        [report.total_questions, report.correct, report.wrong, report.rejected, report.left_out],
        [6, 3, 2, 1, 1]
    );
    assert_eq!(
        (report.accuracy, report.strict_accuracy, report.tokens.input),
        (0.5, 2.0 / 6.0, 600)
    );
    assert_eq!(
        (report.by_difficulty["easy"].accuracy, report.by_difficulty["hard"].total),
        (1.0, 4)
    );
    assert_eq!(
        (report.by_join_heaviness["join_heavy"].total, report.by_join_heaviness["simple"].total),
        (1, 5)
    );
    assert!(!service.config().home.join("log").exists(), "nothing is logged");
}

#[tokio::test]
async fn rows_past_the_cap_are_compared() {
    let database = shop();
    let service =
        serve(&database.url(), &format!("{PLAIN}[limits]\nmax_rows = 2\nlarge_table_rows = 3"));
    let set = questions(&"All?|SELECT id FROM orders ORDER BY id\n".repeat(4));
    let predictions = [Some("id > 0"), Some("id <= 2"), Some("id < 6"), None]
        .map(|filter| Some(format!("SELECT id FROM orders WHERE {} ORDER BY id", filter?)));
    let evaluation = Evaluation { predictions: Some(&predictions), ..one_at_a_time(&set) };
    let results = run_evaluation(&service, evaluation, |_| {}).await.unwrap();
    let verdicts: Vec<_> = results.iter().map(|graded| graded.verdict).collect();
    assert_eq!(verdicts, [Verdict::Correct, Verdict::Wrong, Verdict::Wrong, Verdict::Rejected]);
}

#[tokio::test]
async fn a_verified_question_does_not_help_with_itself() {
    let database = shop();
    let verified = |question, sql| {
        format!("[[sources.shop.verified]]\nquestion = '{question}'\nsql = '{sql}'\n")
    };
    let config = [
        PLAIN,
        &verified("how many orders", "SELECT 3 + 3"),
        &verified("Any orders?", "SELECT 0 + 1"),
    ]
    .concat();
    let served = serve(&database.url(), &config);
    let (service, model) = scripted(&served, &["SELECT -1"]);
    let results =
        evaluate(&service, &questions("How many orders?|SELECT 6|||Refunds count too.")).await;
    assert_eq!(results[0].verdict, Verdict::Wrong);
    let sent = model.was_sent();
    assert_eq!(
        ["3 + 3", "0 + 1", "Refunds count too."].map(|part| sent.contains(part)),
        [false, true, true]
    );
}

#[tokio::test]
async fn an_interrupted_run_resumes_and_a_finished_one_does_not() {
    let database = shop();
    let service = serve(&database.url(), PLAIN);
    let set = questions(&"One?|SELECT 1\n".repeat(8));
    let interrupt = async || {
        let failing = scripted(&service, &["SELECT 1", "SELECT 2", FAULT]).0;
        let restart = Evaluation { restart: true, ..one_at_a_time(&set) };
        assert!(
            run_evaluation(&failing, restart, |_| {})
                .await
                .unwrap_err()
                .to_string()
                .contains("the provider is down")
        );
    };
    interrupt().await;
    interrupt().await;

    let (working, model) = scripted(&service, &["SELECT 1"]);
    let mut news = Vec::new();
    let resumed = run_evaluation(&working, one_at_a_time(&set), |progress| news.push(progress))
        .await
        .unwrap();
    assert_eq!(
        (news[0], model.calls(), Report::new(&resumed).unwrap().correct),
        (Progress::Resumed(2), 6, 7)
    );
    assert_eq!(Report::new(&evaluate(&working, &set).await).unwrap().correct, 8);

    interrupt().await;
    let reworded = questions(&"Just one?|SELECT 1\n".repeat(8));
    assert_eq!(Report::new(&evaluate(&working, &reworded).await).unwrap().correct, 8);
}
