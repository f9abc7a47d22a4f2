"""Read `subnet_manager.options`: more lines for opensm.conf, which OpenSM itself would misread in silence."""

import re

from ibgen.diagnostics import Problems, did_you_mean, quoted, refusal
from ibgen.reading.document import Value

# The keys of OpenSM 3.3.23 that ibgen leaves to the user, by the kind of their value.
_SWITCHES = """
    accum_log_file allow_both_pkeys avoid_throttled_links babbling_port_policy congestion_control
    connect_roots consolidate_ipv6_snm_req daemon disable_multicast do_mesh_analysis
    drop_event_subscriptions enable_quirks exit_on_fatal force_heavy_sweep force_log_flush
    fsync_high_avail_files guid_routing_order_no_scatter honor_guid2lid_file ignore_other_sm
    ipoib_mcgroup_creation_validation keep_pkey_indexes lmc_esp0 m_key_lookup mcgroup_join_validation
    no_clients_rereg nue_include_switches perfmgr perfmgr_ignore_cas perfmgr_log_errors
    perfmgr_query_cpi perfmgr_redir perfmgr_rm_nodes perfmgr_xmit_wait_log port_profile_switch_nodes
    port_shifting quasi_ftree_indexing reassign_lids sa_db_dump single_thread sm_inactive
    suppress_sl2vl_mad_status_errors sweep_on_trap use_mfttop use_optimized_slvl
    use_original_extended_sa_rates_only use_ucast_cache
"""
_NUMBERS = """
    console_port fdr10 force_link_speed force_link_speed_ext force_link_width head_of_queue_lifetime
    lash_start_vl leaf_head_of_queue_lifetime leaf_vl_stall_count local_phy_errors_threshold log_flags
    log_max_size long_transaction_timeout m_key_lease_period m_key_protection_level max_msg_fifo_timeout
    max_op_vls max_reverse_hops max_smps_timeout max_wire_smps max_wire_smps2 nue_max_num_vls
    overrun_errors_threshold packet_life_time perfmgr_max_outstanding_queries perfmgr_sweep_time_s
    perfmgr_xmit_wait_threshold polling_retry_number scatter_ports sm_assigned_guid sm_sl
    sminfo_polling_timeout subnet_timeout sweep_interval transaction_retries transaction_timeout
    vl_stall_count
"""
_TEXTS = """
    cc_ca_cong_setting_ccti_increase cc_ca_cong_setting_ccti_min cc_ca_cong_setting_ccti_timer
    cc_ca_cong_setting_control_map cc_ca_cong_setting_port_control cc_ca_cong_setting_trigger_threshold
    cc_cct cc_max_outstanding_mads cc_sw_cong_setting_control_map cc_sw_cong_setting_credit_mask
    cc_sw_cong_setting_credit_starvation_return_delay cc_sw_cong_setting_credit_starvation_threshold
    cc_sw_cong_setting_marking_rate cc_sw_cong_setting_packet_size cc_sw_cong_setting_threshold
    cc_sw_cong_setting_victim_mask console dump_files_dir event_plugin_name event_plugin_options
    log_file log_prefix part_enforce qos_ca_high_limit qos_ca_max_vls qos_ca_sl2vl qos_ca_vlarb_high
    qos_ca_vlarb_low qos_high_limit qos_max_vls qos_rtr_high_limit qos_rtr_max_vls qos_rtr_sl2vl
    qos_rtr_vlarb_high qos_rtr_vlarb_low qos_sl2vl qos_sw0_high_limit qos_sw0_max_vls qos_sw0_sl2vl
    qos_sw0_vlarb_high qos_sw0_vlarb_low qos_swe_high_limit qos_swe_max_vls qos_swe_sl2vl
    qos_swe_vlarb_high qos_swe_vlarb_low qos_vlarb_high qos_vlarb_low
"""
UPSTREAM_KEYS = {
    key: kind
    for kind, keys in (("switch", _SWITCHES), ("number", _NUMBERS), ("text", _TEXTS))
    for key in keys.split()
}
#: What ibgen writes itself, and the inventory's key for it.
_OWN = {
    "guid": "guids",
    "subnet_prefix": "subnet_prefix",
    "lmc": "lmc",
    "routing_engine": "routing",
    "sm_priority": "priorities",
    "qos": "qos",
    "no_partition_enforcement": "partitions",
    "sharp_enabled": "sharp",
    "mlnx_congestion_control": "congestion_control",
}
_SECRET = re.compile(r".*_key|key_mgr_seed")
_NAMES_A_FILE = re.compile(r".*_file|node_name_map_name|torus_config")
_LANE_TABLE = re.compile(r"max_op_vls|qos_((ca|swe)_)?(max_vls|sl2vl|vlarb_high|vlarb_low)")
_TRUTH = {"true": "TRUE", "yes": "TRUE", "on": "TRUE", "false": "FALSE", "no": "FALSE", "off": "FALSE"}


def read_options(value: Value, flavor: str, problems: Problems) -> dict[str, str]:
    options = {}
    for key, item in value.entries():
        with problems.collect():
            _check_key(key, item, flavor)
            options[key] = _text(key, item)
    return options


def check_undoing(value: Value, has_partitions: bool, has_qos: bool, problems: Problems) -> None:
    """Refuse the options that would undo the inventory's partitions or traffic classes."""
    for key, item in value.entries():
        if has_partitions and key == "part_enforce" and item.data != "both":
            message = "this `part_enforce` stops the switches from enforcing the partitions"
            problems.add(item.where, message, "Remove it.")
        elif has_qos and _LANE_TABLE.fullmatch(key):
            message = f"`{key}` would replace the lanes that `qos` plans"
            problems.add(item.where, message, "Remove it, or remove `qos`.")


def _check_key(key: str, item: Value, flavor: str) -> None:
    if key in UPSTREAM_KEYS:
        return
    if _SECRET.fullmatch(key):
        hint = "Put it in keys.conf on the manager, as the README in its OpenSM folder says."
        raise refusal(item.where, f"`{key}` is a secret, and the inventory and its outputs are not", hint)
    if key in _OWN:
        raise refusal(item.where, f"ibgen writes `{key}` itself", f"Set it with the key `{_OWN[key]}`.")
    if _NAMES_A_FILE.fullmatch(key):
        hint = "OpenSM carries on without a missing file. Add the line with a template of your own."
        raise refusal(
            item.where, f"`{key}` names a file, and the folder holds only those that ibgen writes", hint
        )
    if flavor == "upstream":
        hint = did_you_mean(key, UPSTREAM_KEYS) or "NVIDIA's keys need `flavor: nvidia`."
        raise refusal(item.where, f"stock OpenSM has no option {quoted(key)}", hint)


def _text(key: str, item: Value) -> str:
    text: str = item.data
    kind = UPSTREAM_KEYS.get(key)
    if kind == "switch" and text.lower() not in _TRUTH:
        raise refusal(item.where, f"`{key}` must be true or false, not {quoted(text)}")
    if kind == "switch" or (kind is None and text.lower() in ("true", "false")):
        return _TRUTH[text.lower()]
    if re.fullmatch(r"[0-9]+", text):
        # OpenSM reads a leading zero as octal.
        return str(int(text))
    if kind == "number" and not re.fullmatch(r"0x[0-9a-fA-F]+", text):
        raise refusal(item.where, f"`{key}` must be a whole number, not {quoted(text)}")
    return text
