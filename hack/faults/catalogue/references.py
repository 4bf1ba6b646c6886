"""Secrets, ConfigMaps and keys that are named and absent."""
import shop
from fault import fault
from lane import Lane
from signs import Sign, crashing, event, waiting

CONFIG_ERROR = "CreateContainerConfigError"


@fault("SecretMissing", "Secret/payments-api-v2")
def secret_misnamed(lane: Lane) -> Sign:
    """A new revision of payments reads its key from a Secret that nobody made."""
    with lane.revise_app("payments") as app:
        shop.set_env(app, API_KEY=shop.secret_key("payments-api-v2", "key"))
    return waiting("payments", CONFIG_ERROR)


@fault("SecretMissing", "Secret/storefront-tls")
def secret_volume(lane: Lane) -> Sign:
    """A new revision of storefront mounts a Secret that nobody made, beside an optional ConfigMap that is absent too."""
    with lane.revise("storefront") as pod:
        shop.mount(pod, "overrides", "/etc/overrides", configMap={"name": "overrides", "optional": True})
        shop.mount(pod, "tls", "/etc/tls", secret={"secretName": "storefront-tls"})
    return event('secret "storefront-tls" not found')


@fault("SecretMissing", "Secret/postgres-login")
def secret_deleted(lane: Lane) -> Sign:
    """The database's password Secret was deleted, and the pods of catalog and orders were replaced."""
    lane.remove("Secret", "postgres-login")
    lane.restart("catalog")
    lane.restart("orders")
    return waiting("catalog", CONFIG_ERROR) & waiting("orders", CONFIG_ERROR)


@fault("ConfigMapMissing", "ConfigMap/postgres-config")
def config_deleted_with_victims(lane: Lane) -> Sign:
    """The ConfigMap of postgres was deleted and its pod replaced, so catalog, orders and then reviews fail."""
    lane.remove("ConfigMap", "postgres-config")
    lane.restart("postgres")
    lane.restart("orders")
    lane.restart("reviews")
    return waiting("postgres", CONFIG_ERROR) & crashing("orders", "Connection refused") & crashing("reviews", "Traceback")


@fault("ConfigMapMissing", "ConfigMap/cart-flags-7b9f")
def config_projected(lane: Lane) -> Sign:
    """A new revision of cart projects a ConfigMap that nobody made, beside a Secret that exists."""
    with lane.revise("cart") as pod:
        shop.mount(pod, "config", "/etc/cart", projected={"sources": [
            {"secret": {"name": "payments-api"}}, {"configMap": {"name": "cart-flags-7b9f"}}]})
    return event('configmap "cart-flags-7b9f" not found')


@fault("KeyMissing", "Secret/postgres-login")
def key_misnamed(lane: Lane) -> Sign:
    """A new revision of catalog reads a key that its Secret lacks."""
    with lane.revise_app("catalog") as app:
        shop.set_env(app, PGPASSWORD=shop.secret_key("postgres-login", "postgres-password"))
    return waiting("catalog", CONFIG_ERROR)


@fault("KeyMissing", "ConfigMap/shop-settings")
def key_removed_with_victims(lane: Lane) -> Sign:
    """A key was removed from the shared ConfigMap and currency's pod replaced, so checkout fails too."""
    lane.change("ConfigMap", "shop-settings", {"data": {"currency": None}}, {"data": {"currency": "EUR"}})
    lane.restart("currency")
    lane.restart("checkout")
    return waiting("currency", CONFIG_ERROR) & crashing("checkout", "code = Unavailable")


@fault("KeyMissing", "ConfigMap/shop-settings")
def key_in_volume(lane: Lane) -> Sign:
    """A new revision of storefront mounts a key that its ConfigMap lacks."""
    with lane.revise("storefront") as pod:
        pod["volumes"][0]["configMap"]["items"] = [{"key": "theme.json", "path": "theme.json"}]
    return event("non-existent config key")


@fault("PullSecretMissing", "Secret/regcred")
def pull_secret_missing(lane: Lane) -> Sign:
    """A new revision of ledger pulls from a private registry with a pull secret that nobody made."""
    with lane.revise("ledger") as pod:
        pod["imagePullSecrets"] = [{"name": "regcred"}]
        pod["containers"][0]["image"] = "127.0.0.1:5001/finance/ledger:1.0.1"
    return waiting("ledger", "ImagePullBackOff")


@fault("PullSecretMissing", "Secret/registry-login")
def pull_secret_of_account(lane: Lane) -> Sign:
    """Payments moved to a private registry, and its ServiceAccount names a pull secret that nobody made."""
    lane.change("ServiceAccount", "payments", {"imagePullSecrets": [{"name": "registry-login"}]}, {"imagePullSecrets": None})
    with lane.revise_app("payments") as app:
        app["image"] = "127.0.0.1:5001/finance/payments:1.0.1"
    return waiting("payments", "ImagePullBackOff")
