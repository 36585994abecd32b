//! A cache that a team shares, on an S3 or a WebDAV server. Each entry is one object, named as its key.

use crate::blob::Digest;
use base64::Engine;
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::http::HttpBuilder;
use object_store::{
    ClientConfigKey, ClientOptions, Error, HeaderMap, HeaderValue, ObjectStore, ObjectStoreExt, RetryConfig,
};
use percent_encoding::percent_decode_str;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use tokio::runtime::Runtime;
use url::Url;

const CONNECTING: Duration = Duration::from_secs(4);
/// For an answer about an entry, and on top of the time that its bytes need.
const ANSWERING: Duration = Duration::from_secs(10);
/// In bytes a second. On a slower link, baking is quicker.
const SLOWEST_LINK: u64 = 32 << 10;
/// No step makes more, and S3 takes little more at once.
const LARGEST_ENTRY: u64 = 4 << 30;

type Connection = (Runtime, Box<dyn ObjectStore>);

/// One failure ends its use in that direction, so that a dead server costs one wait and one warning.
pub struct RemoteCache {
    /// Without any password.
    url: Url,
    authorization: Option<HeaderValue>,
    connection: OnceLock<Result<Connection, String>>,
    can_read: AtomicBool,
    can_write: AtomicBool,
}

impl std::fmt::Debug for RemoteCache {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}", self.url)
    }
}

/// The innermost cause says it best, and the others repeat the address.
fn cause(error: &dyn std::error::Error) -> String {
    let innermost = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string();
    // A server's page of HTML may follow its status.
    let line = innermost.split(['<', '\n']).next().unwrap_or_default().trim_end_matches([':', ' ']);
    line.chars().filter(|letter| !letter.is_control()).take(200).collect()
}

impl RemoteCache {
    /// Nothing is contacted yet. `token` is a WebDAV server's bearer token. Errors never repeat the address.
    pub fn new(address: &str, token: Option<&str>, is_read_only: bool) -> Result<Self, &'static str> {
        let is_known = |url: &Url| ["s3", "http", "https"].contains(&url.scheme()) && url.has_host();
        let mut url = Url::parse(address)
            .ok()
            .filter(is_known)
            .ok_or("write it as s3://BUCKET/FOLDER, or https://HOST/FOLDER for WebDAV")?;
        let login = [url.username(), ":", url.password().unwrap_or_default()].concat();
        let basic = (login != ":").then(|| {
            format!(
                "Basic {}",
                base64::engine::general_purpose::STANDARD.encode(Vec::from_iter(percent_decode_str(&login)))
            )
        });
        if url.scheme() == "s3" && (basic.is_some() || url.port().is_some()) {
            return Err(
                "s3:// names only a bucket; give the keys and the server in AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_ENDPOINT_URL",
            );
        }
        let header = basic.or(token.map(|token| format!("Bearer {token}"))).map(HeaderValue::try_from);
        let mut authorization = header.transpose().map_err(|_| "its token must be one line of plain text")?;
        authorization.iter_mut().for_each(|header| header.set_sensitive(true));
        _ = (url.set_password(None), url.set_username(""));
        let path = url.path().trim_end_matches('/').to_owned();
        url.set_path(&path);
        Ok(Self {
            url,
            authorization,
            connection: OnceLock::new(),
            can_read: true.into(),
            can_write: (!is_read_only).into(),
        })
    }

    fn connect(&self) -> Result<Connection, Box<dyn std::error::Error>> {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let (_entered, retry) =
            (runtime.enter(), RetryConfig { max_retries: 1, retry_timeout: CONNECTING, ..Default::default() });
        let client =
            ClientOptions::new().with_allow_http(true).with_timeout_disabled().with_connect_timeout(CONNECTING);
        if self.url.scheme() != "s3" {
            let mut headers = HeaderMap::new();
            self.authorization.iter().for_each(|login| _ = headers.insert("authorization", login.clone()));
            let client = client.with_default_headers(headers);
            let store = HttpBuilder::new().with_url(self.url.as_str()).with_retry(retry).with_client_options(client);
            return Ok((runtime, Box::new(store.build()?)));
        }
        let store = AmazonS3Builder::from_env().with_bucket_name(self.url.host_str().unwrap_or_default());
        let proxy = store.get_config_value(&AmazonS3ConfigKey::Client(ClientConfigKey::ProxyUrl));
        let client = proxy.into_iter().fold(client, ClientOptions::with_proxy_url);
        let store = store.with_retry(retry).with_client_options(client).build()?;
        let folder = object_store::path::Path::from_url_path(self.url.path())?;
        Ok((runtime, Box::new(object_store::prefix::PrefixStore::new(store, folder))))
    }

    /// `None` if the server has no such entry.
    fn ask<'a, T, F: Future<Output = Result<T, Error>>>(
        &'a self,
        bytes: u64,
        request: impl FnOnce(&'a dyn ObjectStore) -> F,
    ) -> Result<Option<T>, String> {
        let (runtime, store) =
            self.connection.get_or_init(|| self.connect().map_err(|error| cause(&*error))).as_ref()?;
        let patience = ANSWERING + Duration::from_secs(bytes / SLOWEST_LINK);
        match runtime.block_on(async { tokio::time::timeout(patience, request(store)).await }) {
            Ok(Ok(answer)) => Ok(Some(answer)),
            Ok(Err(Error::NotFound { .. })) => Ok(None),
            Ok(Err(error)) => Err(cause(&error)),
            Err(_) => Err(format!("no answer in {} s", patience.as_secs())),
        }
    }

    /// Only the first failure is a warning.
    fn reading<T>(&self, read: impl FnOnce() -> Result<Option<T>, String>) -> Result<Option<T>, String> {
        match self.can_read.load(Ordering::Relaxed).then(read) {
            Some(Err(cause)) if self.can_read.swap(false, Ordering::Relaxed) => Err(format!(
                "cannot read the remote cache {self:?} ({cause}), so assets are baked here; check its address and credentials"
            )),
            read => Ok(read.and_then(Result::ok).flatten()),
        }
    }

    pub(super) fn has(&self, name: Digest) -> Result<bool, String> {
        let path = name.to_hex().into();
        self.reading(|| self.ask(0, |store| store.head(&path))).map(|found| found.is_some())
    }

    pub(super) fn download(&self, name: Digest) -> Result<Option<impl AsRef<[u8]>>, String> {
        let path = name.to_hex().into();
        self.reading(|| match self.ask(0, |store| store.get(&path))? {
            Some(found) if found.meta.size <= LARGEST_ENTRY => self.ask(found.meta.size, |_| found.bytes()),
            _ => Ok(None),
        })
    }

    pub(super) fn takes_uploads(&self) -> bool {
        self.can_read.load(Ordering::Relaxed) && self.can_write.load(Ordering::Relaxed)
    }

    pub(super) fn upload(&self, name: Digest, entry: Vec<u8>) -> Result<(), String> {
        let path = name.to_hex().into();
        let sent = self.ask(entry.len() as u64, |store| store.put(&path, entry.into()));
        match sent.and_then(|sent| sent.ok_or("there is no such bucket or folder".to_owned())) {
            Err(cause) if self.can_write.swap(false, Ordering::Relaxed) => Err(format!(
                "cannot write to the remote cache {self:?} ({cause}); check its credentials, or pass `--remote-read-only`"
            )),
            _ => Ok(()),
        }
    }
}
